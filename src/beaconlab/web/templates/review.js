// Sends each edit of the form to the server, which keeps it as a draft. The tab keeps the latest
// edit too, since a reload can get its page before that edit has arrived.
function keepDrafts(form) {
  const { edited } = form.elements;
  const body = () => new URLSearchParams(new FormData(form));
  // If the server rejected the form, it may not have stored the draft either, so send it again.
  let sent = form.querySelector("[role=alert]") ? "" : edited.value;
  let sending = false;

  async function send() {
    const time = edited.value;
    const request = fetch(`${form.action}/draft`, { method: "POST", body: body(), keepalive: true });
    const kept = await request.then((reply) => reply.ok, () => false);
    if (kept) sent = time;
    form.querySelector(".unsent").hidden = kept;
    return kept;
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
}

const label = document.querySelector("form.label");
if (label) {
  keepDrafts(label);
  const questions = [...label.querySelectorAll("fieldset")];
  const save = label.querySelector("button");
  const control = (question) =>
    question ? question.querySelector(":checked") || question.querySelector("input") : save;
  const enter = (question) => {
    control(question).focus();
    question?.scrollIntoView({ block: "nearest" });
  };
  const nextUnanswered = (from) => questions.slice(from).find((each) => !each.querySelector(":checked"));
  const revising = !nextUnanswered(0) || nextUnanswered(0).classList.contains("optional");
  // Focus without scrolling, so that a narrow screen opens on the case, not on the form below.
  control(revising ? questions[0] : nextUnanswered(0)).focus({ preventScroll: true });
  label.querySelector("[role=alert]")?.scrollIntoView({ block: "nearest" });
  addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) return label.requestSubmit();
    if (event.key === "Escape") return save.focus();
    if (typing(event) || event.ctrlKey || event.metaKey || event.altKey) return;
    const current = event.target.closest("fieldset");
    const place = current ? questions.indexOf(current) : questions.length;
    const answer = { y: "yes", n: "no", u: "unsure" }[event.key.toLowerCase()];
    if (answer && current) {
      current.querySelector(`[value=${answer}]`).click();
      enter(revising ? questions[place + 1] : nextUnanswered(place + 1));
    } else if (event.key === "j" || (event.key === "ArrowDown" && current)) {
      enter(questions[place + 1]);
    } else if (event.key === "k" || (event.key === "ArrowUp" && current)) {
      enter(questions[Math.max(place - 1, 0)]);
    } else return;
    event.preventDefault();
  });
}
