// Talk to liveclf. Paths are relative, so each carries the token in the page's own address.

const UNREACHABLE =
  "liveclf review has stopped. Start it again, and open the address that it prints.";

/** With a body, it is a POST. Throws an error whose message is for the user. */
export async function request(path, body) {
  const options = body === undefined ? {} : { method: "POST", body: JSON.stringify(body) };
  const response = await fetch(path, options).catch(() => null);
  if (!response || response.status === 403) throw new Error(UNREACHABLE);
  if (response.status === 409) throw new Error((await response.json()).error);
  if (!response.ok) throw new Error(`liveclf failed (${response.status}). See its terminal.`);
  return response;
}

export async function json(path, body) {
  return (await request(path, body)).json();
}
