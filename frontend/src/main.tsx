import "@fontsource-variable/inter/wght.css";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/pages.css";
import "./styles/arena.css";
import "./styles/figures.css";
import "./styles/games.css";
import "./styles/grid.css";
import "./styles/options.css";
import { render } from "preact";
import { App } from "./app/App";

render(<App />, document.body.appendChild(document.createElement("div")));
