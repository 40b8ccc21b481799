// The views' data, from the desk's API.
// The token is kept for this tab and sent as a header. A cookie would also go to every other port of this host.

const PATIENCE_MS = 20_000;

/** A browser encodes a few characters of a `#token=` link and leaves "%" alone, so the token may be either reading. */
function decodedToken(token) {
  try {
    return decodeURIComponent(token);
  } catch {
    return token.replace(/%(22|3C|3E|60)/g, decodeURIComponent);
  }
}

const desk = {
  live: true,

  async request(path, params = {}, body, { token = sessionStorage.getItem("claimstream.token"), patient, retry } = {}) {
    if (token && !/^[ -~]+$/.test(token)) throw refusal("The token is wrong.", { status: 401 });
    const response = await fetch(`api/${path}?${searchParams(params)}`, {
      method: body ? "POST" : "GET",
      body: body && JSON.stringify(body),
      headers: { ...(body && { "Content-Type": "application/json" }), ...(token && { Authorization: `Bearer ${token}` }) },
      redirect: "manual",
      signal: patient ? null : AbortSignal.timeout(PATIENCE_MS),
    }).catch(() => { throw refusal("The desk does not answer.", { unknown: true }); });
    if (response.ok) {
      if (retry) sessionStorage.setItem("claimstream.token", token);
      return response;
    }
    const { status } = response;
    if (status === 401 && token && !retry && decodedToken(token) !== token) {
      return this.request(path, params, body, { token: decodedToken(token), patient, retry: true });
    }
    const { error } = await response.json().catch(() => ({}));
    if (typeof error === "string") throw refusal(error, { status, unknown: status >= 500 });
    // Not the desk's own answer, so a proxy's.
    if ([0, 401, 403].includes(status)) throw refusal("Your sign-in has ended. Reload the page to sign in again.");
    throw refusal(status === 500 ? "The desk failed to answer. Its log has the cause." : "The desk does not answer.", { unknown: true });
  },

  /** Null if there is no such claim, story or source. */
  async get(path, params) {
    try {
      return await (await this.request(path, params)).json();
    } catch (error) {
      if (error.status === 404 && typeof params?.id === "string") return null;
      throw error;
    }
  },

  async post(path, body, options) {
    return (await this.request(path, {}, body, options)).json();
  },

  async file(path, params, body) {
    return (await this.request(path, params, body, { patient: true })).blob();
  },
};
