// Sends each edit of the form to the server, which keeps it as a draft. The tab keeps the latest
// edit too, since a reload can get its page before that edit has arrived.
function keepDrafts(form) {
  const { edited } = form.elements;
  const body = () => new URLSearchParams(new FormData(form));
  const post = () => fetch(`${form.action}/draft`, { method: "POST", body: body(), keepalive: true });
  // If the server rejected the form, it may not have stored the draft either, so send it again.
  let sent = form.querySelector("[role=alert]") ? "" : edited.value;
  let sending = false;

  async function send() {
    const time = edited.value;
    const reply = await post().catch(() => null);
    const hasLeft = reply?.status === 410; // The item has left the queue, so do not try again.
    const isDone = hasLeft || Boolean(reply?.ok);
    if (isDone) sent = time;
    form.querySelector(".unsent").hidden = isDone;
    form.querySelector(".left-queue").hidden = !hasLeft;
    return isDone;
  }
  async function sendUntilKept() {
    if (sending) return;
    sending = true;
    while (sent !== edited.value) {
      if (!(await send())) await new Promise((resume) => setTimeout(resume, 2000));
    }
    sending = false;
  }

  function adopt(saved) {
    const newer = new URLSearchParams(saved ?? "");
    if (Number(newer.get("edited")) <= Number(edited.value)) return;
    for (const radio of form.querySelectorAll("[type=radio]")) {
      radio.checked = newer.get(radio.name) === radio.value;
    }
    form.elements.note.value = newer.get("note");
    edited.value = newer.get("edited");
  }
  adopt(sessionStorage.getItem(form.dataset.item));
  // Another tab with the same form would otherwise overwrite this one's edits with its old state.
  const otherTabs = new BroadcastChannel(form.action);
  otherTabs.onmessage = (event) => adopt(event.data);
  sendUntilKept();
  form.addEventListener("input", () => {
    edited.value = Math.max(Date.now(), Number(edited.value) + 1);
    sessionStorage.setItem(form.dataset.item, body());
    otherTabs.postMessage(`${body()}`);
    sendUntilKept();
  });
  addEventListener("pagehide", () => sent !== edited.value && send());
  // If Beacon has been stopped, stay on the form rather than go to the browser's error page.
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const isUp = await post().then(() => true, () => false);
    form.querySelector(".unsent").hidden = isUp;
    if (isUp) form.submit();
  });
}

// Keeps one question current. The keys answer that one, wherever the reader has clicked since.
function askQuestions(form) {
  const questions = [...form.querySelectorAll("fieldset")];
  const cards = [...questions, form.querySelector(".remark")];
  const strip = form.querySelector(".questions");
  const stops = [...form.querySelectorAll(".actions nav button")];
  const save = form.querySelector("[type=submit]");
  const answerTo = (question) => question.querySelector(":checked");
  let place = 0;

  function mark(now = place) {
    place = now;
    cards.forEach((card, each) => {
      card.classList.toggle("current", each === place);
      stops[each].setAttribute("aria-current", each === place);
      stops[each].classList.toggle("answered", Boolean(answerTo(card)));
      stops[each].classList.toggle("disputed", card.matches(".disputed"));
    });
  }
  function enter(wanted) {
    const next = Math.min(Math.max(wanted, 0), questions.length);
    (questions[next] ?? save).focus({ preventScroll: true });
    mark(next);
    cards[next].scrollIntoView({ block: "nearest", inline: "start" });
  }
  // Whoever clicks their way to the note will type next, and those keys must not be shortcuts.
  function clickTo(wanted) {
    enter(wanted);
    if (!questions[place]) form.elements.note.focus({ preventScroll: true });
  }
  function nextOpen(from) {
    const found = questions.findIndex((each, n) => n >= from && !answerTo(each));
    return found < 0 ? questions.length : found;
  }
  const revising = cards[nextOpen(0)].matches(".optional, .remark");
  const faulted = questions.findIndex((each) => each.matches(".faulted"));
  enter(faulted >= 0 ? faulted : revising ? 0 : nextOpen(0));

  cards.forEach((card, each) => card.addEventListener("focusin", () => mark(each)));
  stops.forEach((stop, each) => stop.addEventListener("click", () => clickTo(each)));
  form.querySelector(".onward").addEventListener("click", () => clickTo(revising ? place + 1 : nextOpen(place + 1)));
  form.addEventListener("input", () => mark());
  // A narrow screen shows one question at a time, and a swipe brings the next.
  strip.addEventListener("scroll", () => {
    if (strip.scrollWidth > strip.clientWidth) mark(Math.round(strip.scrollLeft / strip.clientWidth));
  });
  addEventListener("resize", () => cards[place].scrollIntoView({ block: "nearest", inline: "start" }));
  addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) return form.requestSubmit();
    if (event.key === "Escape") return enter(place);
    if (typing(event) || event.ctrlKey || event.metaKey || event.altKey) return;
    const answer = { y: "yes", n: "no", u: "unsure" }[event.key.toLowerCase()];
    const inQuestion = event.target.closest("fieldset");
    if (answer && questions[place]) {
      questions[place].querySelector(`[value=${answer}]`).click();
      enter(revising ? place + 1 : nextOpen(place + 1));
    } else if (event.key === "j" || (event.key === "ArrowDown" && inQuestion)) {
      enter(place + 1);
    } else if (event.key === "k" || (event.key === "ArrowUp" && inQuestion)) {
      enter(place - 1);
    } else if (event.key === "Enter" && !event.target.matches("a, button, summary")) {
      form.requestSubmit();
    } else return;
    event.preventDefault();
  });
}

if (document.body.matches(".case")) {
  keepDrafts(document.querySelector("form.label"));
  askQuestions(document.querySelector("form.label"));
}
