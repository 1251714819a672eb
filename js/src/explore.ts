/** The bundle of the playground. */

import { render } from "./playground/playground";

export default { render };
