// Reports a move through the browser's history. From the address alone, the server could not tell
// one from a message that is merely late. This listens before Streamlit, whose message then has it.
export default function ({ setStateValue }) {
  const report = () => setStateValue("move", { id: `${Math.random()}`, place: location.search.slice(1) });
  addEventListener("popstate", report, true);
  return () => removeEventListener("popstate", report, true);
}
