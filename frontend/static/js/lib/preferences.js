/** What this browser remembers for the logged-in account. */

/** Names the logged-in account. A new database may reuse its number, so it includes when the account was made. */
export const account = document.body.dataset.account ?? "";

/** Read or set a preference in one campaign. @param {string} campaignApi @param {string} name @param {string} [value] */
export function campaignPreference(campaignApi, name, value) {
  const key = `goldalign.${name}.${account}.${campaignApi}`;
  try {
    if (value !== undefined) localStorage.setItem(key, value);
    return localStorage.getItem(key);
  } catch {
    return null; // the browser's storage is full or switched off
  }
}
