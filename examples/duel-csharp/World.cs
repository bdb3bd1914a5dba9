// A small world of its own for the bot: balls fly at its head, and wands appear beside it.
//
//     sparring duel serve master
//     mcs -r:System.Runtime.Serialization -r:System.Numerics -out:world.exe World.cs SparringDuel.cs
//     mono world.exe ws://127.0.0.1:8430

using System;
using System.Collections.Generic;
using System.Numerics;
using System.Threading;
using Sparring;

class World
{
    const float Frame = 1f / 60, BallRadius = 0.15f, HeadRadius = 0.12f;
    static readonly Vector3 Foe = new Vector3(0, 1.7f, -5);

    // A head or a hand, which moves toward where it was last sent and points where it was told.
    class Part
    {
        public Vector3 Place, Target, At = Foe;
        public float Speed;
        public Part(float x, float y, float z) { Place = Target = new Vector3(x, y, z); }
        public double[] Aim => Out(Vector3.Normalize(At - Place));

        public void Move()
        {
            var way = Target - Place;
            Place += way * Math.Min(1, Speed * Frame / Math.Max(way.Length(), 1e-6f));
        }
    }

    class Thing { public long Id; public Vector3 Place, Velocity; public int Ammo; }

    readonly Part head = new Part(0, 1.7f, 0);
    readonly Dictionary<string, Part> hands = new Dictionary<string, Part>
    {
        ["left"] = new Part(-0.25f, 1.2f, -0.25f),
        ["right"] = new Part(0.25f, 1.2f, -0.25f),
    };
    readonly Dictionary<string, Thing> held = new Dictionary<string, Thing>();
    readonly List<Thing> balls = new List<Thing>(), wands = new List<Thing>();
    readonly DuelBrain brain;
    double time;
    int ids, thrown, hits, shots, onTarget, errors;

    World(DuelBrain brain) { this.brain = brain; }

    static int Main(string[] arguments)
    {
        using (var brain = new DuelBrain(arguments.Length > 0 ? arguments[0] : "ws://127.0.0.1:8430"))
            return new World(brain).Run(seconds: 20);
    }

    static double[] Out(Vector3 v) => new double[] { v.X, v.Y, v.Z };

    static Vector3 In(double[] v) => new Vector3((float)v[0], (float)v[1], (float)v[2]);

    void Tell(Message happened) { happened.time = time; brain.Tell(happened); }

    int Run(int seconds)
    {
        brain.Error += text => { errors++; Console.Error.WriteLine(text); };
        var wand = new Weapon { name = "wand", kind = "gun", ammo = 3, damage = 5, reload = 0.4 };
        Tell(new Message { type = "began", distance = 5, weapons = new[] { wand } });
        for (var frame = 0; frame * Frame < seconds && errors == 0; frame++)
        {
            time = frame * (double)Frame;
            if (frame % 90 == 0) ThrowBall();
            if (frame % 240 == 0) OfferWand(frame % 480 == 0 ? 0.45f : -0.45f);
            Advance();
            while (brain.Busy) Thread.Yield(); // A real game would draw its frame instead.
            foreach (var command in brain.Update(time)) Obey(command);
        }
        Console.WriteLine($"balls {thrown}, hit by {hits}; shots {shots}, on target {onTarget}");
        return errors == 0 ? 0 : 1;
    }

    void ThrowBall()
    {
        var ball = new Thing { Id = ++ids, Place = Foe, Velocity = 3 * Vector3.Normalize(head.Place - Foe) };
        balls.Add(ball);
        thrown++;
        Tell(new Message
        {
            type = "fired", id = ball.Id, who = "foe", weapon = "ball", damage = 10, life = 3,
            radius = BallRadius, position = Out(ball.Place), velocity = Out(ball.Velocity),
        });
    }

    void OfferWand(float x)
    {
        var wand = new Thing { Id = ++ids, Place = new Vector3(x, 1.45f, -0.5f), Ammo = 3 };
        wands.Add(wand);
        Tell(new Message { type = "spawned", id = wand.Id, who = "me", weapon = "wand", position = Out(wand.Place) });
    }

    void Advance()
    {
        Part left = hands["left"], right = hands["right"];
        foreach (var part in new[] { head, left, right }) part.Move();
        Tell(new Message
        {
            type = "moved", who = "me", head = Out(head.Place), gaze = head.Aim,
            left = Out(left.Place), left_aim = left.Aim, right = Out(right.Place), right_aim = right.Aim,
        });
        foreach (var ball in balls.ToArray())
        {
            ball.Place += ball.Velocity * Frame;
            var hit = Vector3.Distance(ball.Place, head.Place) < BallRadius + HeadRadius;
            if (!hit && ball.Place.Z < 2) continue;
            if (hit) hits++;
            balls.Remove(ball);
            Tell(new Message { type = "gone", id = ball.Id });
        }
    }

    void Obey(Message command)
    {
        var part = command.hand == null ? head : hands[command.hand];
        Thing wand;
        held.TryGetValue(command.hand ?? "", out wand);
        switch (command.type)
        {
            case "lean":
            case "reach":
            case "look":
                if (command.at != null) part.At = In(command.at);
                if (command.position == null) break;
                part.Target = In(command.position);
                part.Speed = (float)command.speed;
                break;
            case "grab":
                var near = wands.Find(each => Vector3.Distance(each.Place, part.Place) < 0.15f);
                if (wand != null || near == null) break;
                wands.Remove(held[command.hand] = near);
                Tell(new Message { type = "grabbed", id = near.Id, who = "me", hand = command.hand, weapon = "wand" });
                break;
            case "trigger":
                if (wand == null || wand.Ammo == 0) break;
                shots++;
                if (Vector3.Distance(part.At, Foe - new Vector3(0, 0.32f, 0)) < 0.5f) onTarget++;
                Tell(new Message { type = "used", id = wand.Id, ammo = --wand.Ammo });
                break;
            case "drop":
            case "throw":
                if (held.Remove(command.hand)) Tell(new Message { type = "gone", id = wand.Id, cause = "dropped" });
                break;
        }
    }
}
