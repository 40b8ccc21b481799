// The views' data, from the desk's API.
// The token is kept for this tab and sent as a header. A cookie would also go to every other port of this host.

const desk = {
  live: true,

  async request(path, params = {}, options = {}) {
    const token = sessionStorage.getItem("claimstream.token");
    const headers = { ...options.headers, ...(token && { Authorization: `Bearer ${token}` }) };
    const response = await fetch(`api/${path}?${searchParams(params)}`, { signal: AbortSignal.timeout(20_000), ...options, headers })
      .catch(() => { throw new Error("The desk does not answer."); });
    if (response.ok) return response;
    const { error } = await response.json().catch(() => ({ error: `The desk answered ${response.status}.` }));
    throw Object.assign(new Error(error), { status: response.status });
  },

  /** Null if there is no such claim or source. */
  async get(path, params) {
    try {
      return await (await this.request(path, params)).json();
    } catch (error) {
      if (error.status === 404 && (path === "claim" || path === "source")) return null;
      throw error;
    }
  },

  async csv(params) {
    return (await this.request("claims.csv", params, { signal: null })).blob();
  },

  sendVerdict(verdict) {
    const headers = { "Content-Type": "application/json" };
    return this.request("verdicts", {}, { method: "POST", headers, body: JSON.stringify(verdict) });
  },
};
