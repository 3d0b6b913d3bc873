import { render } from "preact";
import type { Overview } from "./data";

const overview = JSON.parse(document.getElementById("overview")?.textContent ?? "") as Overview;
render(<h1>{overview.run.command}</h1>, document.body);
document.body.dataset.ready = "true";
