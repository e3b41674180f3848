export default function ({ parentElement, data, setStateValue }) {
  const stepper = (parentElement.stepper ??= new Stepper(parentElement, data.labels));
  stepper.update(data, setStateValue);
  document.addEventListener("keydown", stepper.onKey);
  return () => document.removeEventListener("keydown", stepper.onKey);
}
