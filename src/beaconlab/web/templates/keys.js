"use strict";
const typing = (event) => event.target.matches("textarea, select, input[type=search]");

// Keyboard shortcuts: pressing the key in an element's data-key clicks or focuses that element.
addEventListener("keydown", (event) => {
  if (typing(event) || event.ctrlKey || event.metaKey || event.altKey) return;
  const target = [...document.querySelectorAll("[data-key]")].find((e) => e.dataset.key === event.key);
  if (!target) return;
  event.preventDefault();
  target.matches("a") ? target.click() : target.focus();
});
