import { render } from "preact";

import "./styles/index.css";
import { App } from "./ui/app";

document.getElementById("unstarted")?.remove();
render(<App />, document.body);
