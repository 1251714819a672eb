/** The entry point of the bundle that `show` ships. */

import { render } from "./delivery";

export { embed } from "./delivery";
export default { render };
