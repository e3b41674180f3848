export default function ({ parentElement, data }) {
  const figure = (parentElement.figure ??= new Figure(parentElement));
  update(data, (latest) => figure.show(latest, JSON.parse(latest.figure)));
}
