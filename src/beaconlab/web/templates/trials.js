// The address holds all of the list's state, and the form only ever shows what the address says.
const filters = document.querySelector("form.filters");
if (filters) {
  // On the form, since a live run replaces the menus.
  filters.addEventListener("change", ({ target }) => target.matches("select") && filters.requestSubmit());
  filters.addEventListener("formdata", ({ formData }) => {
    for (const [name, value] of [...formData]) if (!value) formData.delete(name);
    if (!formData.has("rate") && !formData.has("figure")) formData.delete("tab");
  });
  // Back can restore the whole page as it was left, with the choice that led away from it.
  addEventListener("pageshow", ({ persisted }) => persisted && filters.reset());
}
