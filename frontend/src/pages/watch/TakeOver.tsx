import { useState } from "preact/hooks";
import { type Menu, post } from "../../app/api";
import { useAction } from "../../app/hooks";
import { go } from "../../app/router";
import { Button, botOptions, Dialog, Field, Select, speedOptions } from "../../ui/controls";
import { Problem } from "../../ui/states";
import { ownName } from "../play/plan";
import { PLAYING_SPEEDS } from "../play/SetupPage";

interface Props {
  source: string;
  menu: Menu;
  step: number;
  /** The step, in the game's own words. */
  moment: string;
  /** Those who are still in the game. */
  seats: [seat: number, name: string][];
  viewed: number | null;
  onClose(): void;
}

export function TakeOver({ source, menu, step, moment, seats, viewed, onClose }: Props) {
  const [choice, setChoice] = useState({
    seat: (seats.find(([seat]) => seat === viewed) ?? seats[0])?.[0] ?? 0,
    bot: menu.defaultBot,
    speed: 1,
  });
  const begin = useAction(async () => {
    const path = `replays/${encodeURIComponent(source)}/take-over`;
    go(`/play/${(await post<{ id: string }>(path, { ...choice, step, name: ownName() })).id}`);
  });
  return (
    <Dialog title="Take over from here" onClose={onClose}>
      <p class="quiet">
        You start at {moment}
        {menu.realTime && ", paused"}. The bot plays everybody else, and knows only what they have
        seen. Such a game moves no rating.
      </p>
      <div class="fields">
        <Field label="Play as" wide>
          <Select
            label="Play as"
            options={seats}
            value={choice.seat}
            onChange={(seat) => setChoice({ ...choice, seat })}
          />
        </Field>
        <Field label="Speed">
          <Select
            label="Speed of the game"
            options={speedOptions(PLAYING_SPEEDS)}
            value={choice.speed}
            onChange={(speed) => setChoice({ ...choice, speed })}
          />
        </Field>
      </div>
      <Field label="Against">
        <Select
          label="Against"
          options={botOptions(menu.bots)}
          value={choice.bot}
          onChange={(bot) => setChoice({ ...choice, bot })}
        />
      </Field>
      <Problem text={begin.error} />
      <Button primary icon="swords" disabled={begin.busy} onClick={begin.run}>
        Take over
      </Button>
    </Dialog>
  );
}
