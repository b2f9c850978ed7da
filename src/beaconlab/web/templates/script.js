"use strict";
const typing = (event) => event.target.matches("textarea, select, input[type=search]");

// A link or field with data-key answers to that key.
addEventListener("keydown", (event) => {
  if (typing(event) || event.ctrlKey || event.metaKey || event.altKey) return;
  const target = [...document.querySelectorAll("[data-key]")].find((e) => e.dataset.key === event.key);
  if (!target) return;
  event.preventDefault();
  target.matches("a") ? target.click() : target.focus();
});

const label = document.querySelector("form.label");
if (label) {
  const questions = [...label.querySelectorAll("fieldset")];
  const save = label.querySelector("button");
  const enter = (question) =>
    (question ? question.querySelector(":checked") || question.querySelector("input") : save).focus();
  const open = (from) => questions.slice(from).find((each) => !each.querySelector(":checked"));
  const revising = !open(0) || open(0).classList.contains("optional");
  enter(open(0) && !revising ? open(0) : questions[0]);
  addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) return label.requestSubmit();
    if (event.key === "Escape") return save.focus();
    if (typing(event) || event.ctrlKey || event.metaKey || event.altKey) return;
    const current = event.target.closest("fieldset");
    const place = current ? questions.indexOf(current) : questions.length;
    const answer = { y: "yes", n: "no", u: "unsure" }[event.key.toLowerCase()];
    if (answer && current) {
      current.querySelector(`[value=${answer}]`).checked = true;
      enter(revising ? questions[place + 1] : open(place + 1));
    } else if (event.key === "j" || (event.key === "ArrowDown" && current)) {
      enter(questions[place + 1]);
    } else if (event.key === "k" || (event.key === "ArrowUp" && current)) {
      enter(questions[Math.max(place - 1, 0)]);
    } else return;
    event.preventDefault();
  });
}

for (const select of document.querySelectorAll("form.filters select")) {
  select.addEventListener("change", () => select.form.requestSubmit());
}

// The page's data is swapped for the run's latest, and the reader keeps their place.
const live = document.querySelector("[data-state]");
async function follow() {
  try {
    const { version } = await (await fetch(live.dataset.state)).json();
    const reply = `${version}` !== live.dataset.version && (await fetch(location.href));
    if (reply && reply.ok) {
      const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
      for (const old of document.querySelectorAll("[data-live]")) {
        old.replaceWith(fresh.getElementById(old.id));
      }
      live.dataset.version = version;
    }
    setTimeout(follow, 1000);
  } catch {
    live.textContent = "The viewer has stopped.";
  }
}
if (live) setTimeout(follow, 1000);
