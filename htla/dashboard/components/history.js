// Reports a move through the browser's history. From the address alone, the server could not tell
// one from a message that is merely late. This listens before Streamlit, whose message then has it.
export default function ({ setStateValue }) {
  // Chromium calls the window's listeners in the order that they came, even those that capture.
  const [target, type] = window.navigation ? [navigation, "currententrychange"] : [window, "popstate"];
  const report = ({ navigationType = "traverse" }) => {
    if (navigationType !== "traverse") return;
    setStateValue("move", { id: `${Math.random()}`, place: location.search.slice(1) });
  };
  target.addEventListener(type, report, true);
  return () => target.removeEventListener(type, report, true);
}
