// Builds and finds elements. Text only ever enters the page as text.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Screen readers announce every write, so an unchanged text is left alone. */
export function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

export function setPressed(button, isPressed) {
  button.setAttribute("aria-pressed", isPressed);
}
