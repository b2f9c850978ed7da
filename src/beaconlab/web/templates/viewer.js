// Follows the run: shows its progress, and brings the data-live elements up to date.
const follower = document.querySelector("[data-state]");
let pressed = false;
for (const type of ["pointerdown", "pointermove", "pointerup", "pointercancel"]) {
  addEventListener(type, (event) => (pressed = event.buttons > 0));
}
const parsed = (html) => new DOMParser().parseFromString(html, "text/html");
const liveParts = () => [...document.querySelectorAll("[data-live]")];

// A change would lose a click that has begun, or alter the text that is selected.
function isInUse(parts) {
  const selection = getSelection();
  return pressed || (!selection.isCollapsed && parts.some((e) => selection.containsNode(e, true)));
}

// Rows that are added above the screen must not push away the one that is being read.
function keepingThePlace(change) {
  const focused = document.activeElement;
  const marks = scrollY ? document.querySelectorAll("[data-live] :is(h2, p, tr, dd)") : [];
  const onScreen = [...marks]
    .map((each) => [each, each.getBoundingClientRect().top])
    .filter(([, top]) => top > 0 && top < innerHeight);
  change();
  const [mark, top] = onScreen.find(([each]) => each.isConnected) ?? [];
  if (mark) scrollBy(0, mark.getBoundingClientRect().top - top);
  if (focused !== document.activeElement) focused.focus({ preventScroll: true });
}

// With the reference condition in the address, it stays as it is when more trials arrive. Links
// back to the report keep it too, while this tab shows the run's other pages.
function keepTheReference() {
  const report = document.querySelector("[data-report]")?.pathname;
  if (!report) return;
  const reference = document.querySelector("[data-reference]")?.dataset.reference;
  if (reference) history.replaceState(history.state, "", `?${reference}${location.hash}`);
  if (reference !== undefined) sessionStorage.setItem(report, reference);
  for (const link of document.querySelectorAll('a[href^="/"]')) {
    if (link.pathname === report) link.search = sessionStorage.getItem(report) ?? "";
  }
}

async function update() {
  const query = new URLSearchParams(location.search);
  const reference = document.querySelector("[data-reference]") ? query : query.get("reference");
  const reply = await fetch(`${follower.dataset.state}?${reference ?? ""}`);
  if (reply.status === 404) return "This link has been revoked.";
  const { version, progress } = await reply.json();
  if (progress) {
    const old = document.getElementById("progress"), fresh = old.cloneNode();
    fresh.append(...parsed(progress).body.childNodes);
    if (!isInUse([old])) keepingThePlace(() => patch(old, fresh));
  }
  const isStale = version && follower.dataset.version && version !== follower.dataset.version;
  if (!isStale || isInUse(liveParts())) return;
  const fresh = parsed(await (await fetch(location.href)).text());
  const parts = liveParts().map((old) => [old, fresh.getElementById(old.id)]);
  if (isInUse(liveParts()) || parts.some(([, each]) => !each)) return;
  const cited = () => document.getElementById(location.hash.slice(1));
  const wasAwaited = !scrollY && !cited();
  keepingThePlace(() => parts.forEach((pair) => patch(...pair)));
  if (wasAwaited) cited()?.scrollIntoView();
  follower.dataset.version = fresh.querySelector("[data-state]").dataset.version;
  keepTheReference();
}

async function follow() {
  const trouble = await update().catch(() => "The viewer has stopped. Start it again to reconnect.");
  const offline = document.getElementById("offline");
  offline.hidden = !trouble;
  if (trouble) offline.textContent = trouble;
  document.getElementById("progress")?.toggleAttribute("hidden", Boolean(trouble));
  setTimeout(follow, 1000);
}

if (follower) {
  keepTheReference();
  setTimeout(follow, 500);
}
addEventListener("change", (event) => {
  if (event.target.matches("#reference select")) location.assign(`?${event.target.value}`);
});
// After Back, a browser may show the menu as it was left, and not as the address has it.
addEventListener("pageshow", () => {
  for (const each of document.querySelectorAll("#reference option")) each.selected = each.defaultSelected;
});
