// Poll the run, and replace the data-live elements in place so that the scroll position is kept.
const live = document.querySelector("[data-state]");
let pressed = false;
for (const type of ["pointerdown", "pointermove", "pointerup", "pointercancel"]) {
  addEventListener(type, (event) => (pressed = event.buttons > 0));
}
async function follow() {
  try {
    const { version } = await (await fetch(live.dataset.state)).json();
    const reply = `${version}` !== live.dataset.version && (await fetch(location.href));
    if (reply && reply.ok) {
      const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
      // Replacing a link between the press and the release of a click would lose the click.
      if (!pressed) {
        for (const old of document.querySelectorAll("[data-live]")) {
          old.replaceWith(fresh.getElementById(old.id));
        }
        live.dataset.version = version;
      }
    }
  } catch {
    document.getElementById("ended").textContent = "The viewer has stopped.";
    live.dataset.version = "";
  }
  setTimeout(follow, 1000);
}
if (live) setTimeout(follow, 1000);
