// A client for `sparring duel serve`. It needs only .NET's own libraries, so this one file can be
// dropped into a Unity or Godot project. docs/reference/duel-protocol.md has the messages.
//
// Each frame: Tell() it what has happened, call Update(time), and carry out the commands that it
// returns. Nothing waits for the network, so commands arrive a frame or two after their cause.

using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.IO;
using System.Net.WebSockets;
using System.Runtime.Serialization;
using System.Runtime.Serialization.Json;
using System.Threading;
using System.Threading.Tasks;

namespace Sparring
{
    // An event or a command. Which fields it has depends on its type; the rest stay null.
    [DataContract]
    public class Message
    {
        [DataMember] public string type;
        [DataMember] public double time;
        [DataMember(EmitDefaultValue = false)] public long? id;
        [DataMember(EmitDefaultValue = false)]
        public string who, weapon, hand, phase, winner, cause, name;
        [DataMember(EmitDefaultValue = false)] public int? damage, health, ammo, round;
        [DataMember(EmitDefaultValue = false)]
        public double? radius, life, speed, until, distance, podium, turns, trail, blast;
        [DataMember(EmitDefaultValue = false)]
        public double[] position, velocity, acceleration, normal, span, at;
        [DataMember(EmitDefaultValue = false)]
        public double[] head, gaze, left, left_aim, right, right_aim;
        [DataMember(EmitDefaultValue = false)] public double[][] slots, coil;
        [DataMember(EmitDefaultValue = false)] public Weapon[] weapons;
    }

    // One of your game's weapons, for the event "began". Its kind is gun, grenade, shield or barrier.
    [DataContract]
    public class Weapon
    {
        [DataMember] public string name, kind;
        [DataMember(EmitDefaultValue = false)] public int? ammo, damage;
        [DataMember(EmitDefaultValue = false)] public double? reload, speed, radius, blast;
    }

    public static class Axes
    {
        // The bot's axes are Godot's. Unity's are left-handed, with +z ahead, so z changes sign.
        public static double[] FromUnity(double x, double y, double z) => new[] { x, y, -z };

        public static double[] ToUnity(double[] v) => new[] { v[0], v[1], -v[2] };
    }

    public sealed class DuelBrain : IDisposable
    {
        [DataContract]
        class Request
        {
            [DataMember] public double time;
            [DataMember] public Message[] events;
        }

        [DataContract]
        class Reply
        {
            [DataMember] public Message[] commands = null;
            [DataMember] public string error = null;
        }

        // Raised from Update, on its thread: a refused request, or a lost connection.
        public event Action<string> Error;

        // Whether a request is still on its way. Events wait meanwhile, and go with the next one.
        public bool Busy => !exchange.IsCompleted;

        readonly ClientWebSocket socket = new ClientWebSocket();
        readonly List<Message> events = new List<Message>();
        readonly ConcurrentQueue<Reply> replies = new ConcurrentQueue<Reply>();
        readonly DataContractJsonSerializer writer = new DataContractJsonSerializer(typeof(Request));
        readonly DataContractJsonSerializer reader = new DataContractJsonSerializer(typeof(Reply));
        Task exchange;

        public DuelBrain(string address = "ws://127.0.0.1:8430")
        {
            exchange = Exchange(() => socket.ConnectAsync(new Uri(address), CancellationToken.None));
        }

        public void Tell(Message happened) => events.Add(happened);

        public List<Message> Update(double time)
        {
            var commands = new List<Message>();
            var busy = Busy;
            Reply reply;
            while (replies.TryDequeue(out reply))
            {
                if (reply.error != null) Error?.Invoke(reply.error);
                if (reply.commands != null) commands.AddRange(reply.commands);
            }
            if (busy) return commands;
            var request = new Request { time = time, events = events.ToArray() };
            events.Clear();
            if (socket.State == WebSocketState.Open) exchange = Exchange(() => Send(request));
            return commands;
        }

        public void Dispose() => socket.Dispose();

        Task Send(Request request)
        {
            var text = new MemoryStream();
            writer.WriteObject(text, request);
            var bytes = new ArraySegment<byte>(text.ToArray());
            return socket.SendAsync(bytes, WebSocketMessageType.Text, true, CancellationToken.None);
        }

        // The server answers a new connection, and each request, with exactly one message.
        async Task Exchange(Func<Task> speak)
        {
            try
            {
                await speak().ConfigureAwait(false);
                var text = new MemoryStream();
                var buffer = new ArraySegment<byte>(new byte[4096]);
                WebSocketReceiveResult part;
                do
                {
                    part = await socket.ReceiveAsync(buffer, CancellationToken.None)
                        .ConfigureAwait(false);
                    text.Write(buffer.Array, 0, part.Count);
                } while (!part.EndOfMessage);
                if (part.MessageType == WebSocketMessageType.Close)
                    throw new IOException("The server has closed the connection.");
                text.Position = 0;
                replies.Enqueue((Reply)reader.ReadObject(text));
            }
            catch (Exception failure)
            {
                replies.Enqueue(new Reply { error = failure.Message });
            }
        }
    }
}
