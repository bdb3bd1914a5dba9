/** Controls for a bot's options, made from their types and bounds. */

import { useState } from "preact/hooks";
import { type BotOption, download, type OptionValue, type Status } from "../app/api";
import { useAction } from "../app/hooks";
import type { Live } from "../app/live";
import { Player } from "../ui/colours";
import { Button, Select } from "../ui/controls";
import { capital } from "../ui/format";
import { Problem } from "../ui/states";

export type Values = Record<string, OptionValue>;

interface ControlProps {
  option: BotOption;
  label: string;
  value: OptionValue | null;
  onChange(value: OptionValue | null): void;
}

/** A slider over more whole numbers than this could not be set to a given one. */
const WIDEST = 1000;

function allows({ kind, least, most }: BotOption, value: number): boolean {
  const above = !least || (least.exclusive ? value > least.value : value >= least.value);
  const below = !most || (most.exclusive ? value < most.value : value <= most.value);
  return above && below && (kind === "integer" ? Number.isSafeInteger : Number.isFinite)(value);
}

function sliderOf({ kind, least, most }: BotOption) {
  const width = least && most ? most.value - least.value : 0;
  if (!least || !most || width <= 0 || (kind === "integer" && width > WIDEST)) return null;
  const step = kind === "integer" ? 1 : Number(`1e${Math.floor(Math.log10(width / 40))}`);
  const inwards = (end: typeof least, way: number) =>
    Number((end.value + way * step * Number(end.exclusive)).toPrecision(12));
  return { min: inwards(least, 1), max: inwards(most, -1), step };
}

function span({ kind, least, most }: BotOption): string {
  const ends = [
    least && `${least.exclusive ? "more than" : "at least"} ${least.value}`,
    most && `${most.exclusive ? "less than" : "at most"} ${most.value}`,
  ];
  return [kind === "integer" ? "A whole number" : "A number", ...ends.filter(Boolean)].join(", ");
}

function NumberControl({ option, label, value, onChange }: ControlProps) {
  /** What is being typed, or was typed and is not allowed. */
  const [draft, setDraft] = useState<string>();
  const slider = sliderOf(option);
  const isWrong = (text = "") => text !== "" && !allows(option, Number(text));
  const wrong = isWrong(draft);
  return (
    <>
      {slider && (
        <input
          type="range"
          aria-label={`${label}, slider`}
          {...slider}
          value={Number(value ?? slider.min)}
          onInput={({ currentTarget }) => {
            setDraft(undefined);
            onChange(currentTarget.valueAsNumber);
          }}
        />
      )}
      <input
        type="number"
        ref={(field) => field?.setCustomValidity(wrong ? `${span(option)}.` : "")}
        aria-label={label}
        aria-invalid={wrong}
        step="any"
        placeholder="auto"
        value={draft ?? String(value ?? "")}
        onInput={({ currentTarget: { value: text } }) => {
          setDraft(text);
          if (!isWrong(text)) onChange(text === "" ? null : Number(text));
        }}
        onBlur={() => wrong || setDraft(undefined)}
      />
      {wrong && <p class="wrong">{span(option)}.</p>}
    </>
  );
}

function Control(props: ControlProps) {
  const { option, label, value, onChange } = props;
  if (option.kind === "integer" || option.kind === "number") return <NumberControl {...props} />;
  if (option.kind === "boolean" && option.value !== null) {
    return (
      <input
        type="checkbox"
        aria-label={label}
        checked={value === true}
        onChange={({ currentTarget }) => onChange(currentTarget.checked)}
      />
    );
  }
  const choices = option.kind === "boolean" ? [true, false] : option.choices;
  const all = option.value === null ? [null, ...choices] : choices;
  return (
    <Select
      label={label}
      options={all.map((each) => [each, String(each ?? "auto")] as const)}
      value={value}
      onChange={onChange}
    />
  );
}

/** `values` holds only those that differ from what `options` start at. */
export function BotOptions(props: {
  options: BotOption[];
  values: Values;
  onChange(values: Values, name: string): void;
}) {
  return (
    <div class="options">
      {props.options.map((option) => {
        const { [option.name]: own, ...others } = props.values;
        const change = (value: OptionValue | null) => {
          const usual = value === null || value === option.value;
          props.onChange(usual ? others : { ...others, [option.name]: value }, option.name);
        };
        const label = capital(option.name.replaceAll("_", " "));
        return (
          <div key={option.name} class={own === undefined ? "option" : "option changed"}>
            <span aria-hidden="true">{label}</span>
            <Control option={option} label={label} value={own ?? option.value} onChange={change} />
            {option.about && <p class="quiet">{option.about}</p>}
          </div>
        );
      })}
    </div>
  );
}

export function SaveBot({ path, body }: { path: string; body?: unknown }) {
  const save = useAction(() => download(path, body));
  return (
    <>
      <Button icon="download" disabled={save.busy} onClick={save.run}>
        Save the profile
      </Button>
      <Problem text={save.error} />
    </>
  );
}

function LiveBot(props: { live: Live; status: Status; bot: NonNullable<Status["adjustable"]>[0] }) {
  const { live, status, bot } = props;
  // A control follows the hand at once, and keeps the starting values to go back to.
  const [options] = useState(bot.options);
  const [values, setValues] = useState<Values>({});
  const change = (all: Values, name: string) => {
    const value = all[name] ?? options.find((each) => each.name === name)?.value;
    setValues(all);
    if (value != null) live.send("adjust", { seat: bot.seat, options: { [name]: value } });
  };
  const character = status.characters?.[bot.seat];
  const name = character?.name ?? status.names[bot.seat];
  return (
    <details class="panel adjust" aria-label={`Adjust player ${bot.seat + 1}`}>
      <summary>
        Adjust <Player seat={bot.seat} name={name} colour={character?.colour} />
      </summary>
      <BotOptions options={options} values={values} onChange={change} />
      <p class="quiet">A change holds at once, and for a rematch. The game is then not rated.</p>
      {bot.exportable && <SaveBot path={`games/${status.id}/seats/${bot.seat}/file`} />}
    </details>
  );
}

/** A panel for each bot that can be changed as it plays. */
export function LiveAdjustments({ live }: { live: Live }) {
  const { status } = live;
  if (!status || live.link === "gone") return null;
  return status.adjustable?.map((bot) => (
    <LiveBot key={bot.seat} live={live} status={status} bot={bot} />
  ));
}
