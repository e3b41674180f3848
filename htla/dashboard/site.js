// A double click is one click. Its second half would land on whatever the first one drew.
window.htlaOneClick ??= (event) => {
  const buttons = ".stButton, .stFormSubmitButton, .stDownloadButton";
  if (event.detail > 1 && event.target.closest(buttons)) event.stopImmediatePropagation();
};
addEventListener("click", window.htlaOneClick, true);

// Streamlit ignores a link to the page that is open, so from a lesson this leads to the list.
window.htlaToLessons ??= ({ target }) => {
  if (!target.closest("a")?.pathname.endsWith("/lessons")) return;
  setTimeout(() => document.querySelector(".st-key-all-lessons button")?.click());
};
document.addEventListener("click", window.htlaToLessons, true);
