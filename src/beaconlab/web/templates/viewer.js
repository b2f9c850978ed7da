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

// After a restart, a large run's page is at first too short for the browser to restore the reader's
// place. Go back to it once the rest has arrived, unless the reader has scrolled in the meantime.
let awaitedPlace = 0;
function awaitThePlace() {
  const key = `place ${location.pathname}`;
  const left = JSON.parse(sessionStorage.getItem(key));
  const isBack = performance.getEntriesByType("navigation")[0]?.type !== "navigate";
  const reach = document.documentElement.scrollHeight - innerHeight;
  if (isBack && left?.search === location.search && left.y > reach + 1) awaitedPlace = left.y;
  let hasActed = false; // The browser's own attempt to restore the place is a scroll too.
  for (const type of ["wheel", "touchmove", "keydown", "pointerdown"]) {
    addEventListener(type, () => (hasActed = true), { passive: true });
  }
  addEventListener("scroll", () => hasActed && (awaitedPlace = 0));
  addEventListener("pagehide", () => {
    sessionStorage.setItem(key, JSON.stringify({ search: location.search, y: awaitedPlace || scrollY }));
  });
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
  if (awaitedPlace) scrollTo(0, awaitedPlace);
  else if (wasAwaited) cited()?.scrollIntoView();
  awaitedPlace = 0;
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
  awaitThePlace();
  setTimeout(follow, 500);
}
addEventListener("change", (event) => {
  if (event.target.matches("#reference select")) location.assign(`?${event.target.value}`);
});
// After Back, a browser may show the menu as it was left, and not as the address has it.
addEventListener("pageshow", () => {
  for (const each of document.querySelectorAll("#reference option")) each.selected = each.defaultSelected;
});
