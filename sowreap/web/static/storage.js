// Keeps the work through a reload, for as long as the tab is open.

const NAME = "sowreap-editor-1";  // The number changes whenever the form of the work does.

export function load() {
  try {
    return JSON.parse(sessionStorage.getItem(NAME));
  } catch {
    return null;
  }
}

export function save(work) {
  try {
    sessionStorage.setItem(NAME, JSON.stringify(work));
  } catch {
    // Storage is full or forbidden. The page works without it.
  }
}
