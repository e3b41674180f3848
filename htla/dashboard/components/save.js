// Saves a file once, however often it is sent. Its token, name and content have zeros between.
window.htlaSaved ??= new Set();

export default function ({ data, setStateValue }) {
  const bytes = new Uint8Array(data);
  const nameEnd = bytes.indexOf(0, bytes.indexOf(0) + 1);
  const [token, name] = new TextDecoder().decode(bytes.subarray(0, nameEnd)).split("\0");
  if (!htlaSaved.has(token)) {
    htlaSaved.add(token);
    const file = new Blob([bytes.subarray(nameEnd + 1)], { type: "application/octet-stream" });
    const href = URL.createObjectURL(file);
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
  setStateValue("saved", true);
}
