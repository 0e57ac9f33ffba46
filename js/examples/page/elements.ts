/** The page's element with this id, which has to be a `kind`. */
export function element<Kind extends HTMLElement>(id: string, kind: new () => Kind): Kind {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no ${kind.name} named ${id}`);
  return found;
}

export function show(id: string, text: string): void {
  element(id, HTMLElement).textContent = text;
}
