// Reads the data that templates embed with the `json_script` filter.

export const readJsonScript = (id) => JSON.parse(document.getElementById(id).textContent);
