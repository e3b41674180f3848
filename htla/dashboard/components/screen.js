// The server draws a chart before it can know the screen, so a narrow one says so.
export default function ({ data, setStateValue }) {
  const screen = matchMedia("(max-width: 640px)");
  const report = () => screen.matches !== data.narrow && setStateValue("narrow", screen.matches);
  report();
  screen.addEventListener("change", report);
  return () => screen.removeEventListener("change", report);
}
