// What holds on every page. Streamlit may run this again, but it takes effect once.
window.htlaSite ??= (() => {
  // A double click is one click. Its second half would land on whatever the first one drew.
  addEventListener("click", (event) => {
    const buttons = ".stButton, .stFormSubmitButton, .stDownloadButton";
    if (event.detail > 1 && event.target.closest(buttons)) event.stopImmediatePropagation();
  }, true);

  // A field sends its text on losing the focus, which a button does not take in every browser.
  addEventListener("click", ({ target }) => {
    if (target.closest(".stButton") && document.activeElement.matches("input")) document.activeElement.blur();
  }, true);

  // Streamlit ignores a link to the page that is open, so from a lesson this leads to the list.
  document.addEventListener("click", ({ target }) => {
    if (!target.closest("a")?.pathname.endsWith("/lessons")) return;
    setTimeout(() => document.querySelector(".st-key-all-lessons button")?.click());
  }, true);

  // Another page, lesson or project opens at its top.
  const subject = () => {
    const query = new URLSearchParams(location.search);
    return [location.pathname, query.get("lesson"), query.get("project")].join();
  };
  let shown = subject();
  const scrollIfNew = () => {
    if (shown !== subject()) document.querySelector(".stMain")?.scrollTo(0, 0);
    shown = subject();
  };

  // One input adds one entry to the history. Streamlit would add one for the path, and one for each
  // change of the query on the way, so those that follow the first replace it.
  let hasInput = false;
  for (const type of ["pointerup", "click", "keydown"]) addEventListener(type, () => (hasInput = true), true);
  const arrive = () => {
    hasInput = false;
    scrollIfNew();
  };
  history.pushState = (...entry) => {
    History.prototype[hasInput ? "pushState" : "replaceState"].apply(history, entry);
    arrive();
  };
  addEventListener("popstate", arrive);
  return true;
})();
