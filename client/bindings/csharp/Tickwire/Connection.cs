using System;
using System.Collections.Generic;
using System.Runtime.ExceptionServices;

namespace Tickwire
{
    public enum Status { Connecting, CatchingUp, Live, Paused, Waiting, Reconnecting, Failed }

    /// <summary>Is told the kind of an effect, and can read its details.</summary>
    public delegate void EffectListener(string kind, Value details);

    /// <summary>Is told the tick of a result, and can read its outcome.</summary>
    public delegate void ResultListener(ulong tick, Value outcome);

    /// <summary>Is told a line of chat. The operator has no id, and a spectator no seat.</summary>
    public delegate void ChatListener(string name, string text, string? id, int? seat);

    /// <summary>A moment between two ticks. Draw Before moved Blend of the way to After, and change neither.</summary>
    public readonly struct Between<TState>
    {
        internal Between(TState before, TState after, ulong tick, float blend) => (Before, After, Tick, Blend) = (before, after, tick, blend);

        public TState Before { get; }

        public TState After { get; }

        public ulong Tick { get; }

        public float Blend { get; }
    }

    /// <summary>
    /// A client of one room, with up to 16 local players. Joining late, prediction, reconnecting and repair all happen
    /// inside. Its properties are as of the last update. Use it from one thread at a time.
    /// </summary>
    public sealed unsafe class Connection<TState> : IDisposable where TState : class, IFields
    {
        private readonly Callbacks callbacks;
        private IntPtr handle;
        private Native.Sight* sight;
        private bool isUpdating;

        /// <summary>Starts connecting to HOST, HOST:PORT or a room's link. It does not block.</summary>
        public Connection(Game<TState> game, string address, Options? options = null)
        {
            options ??= new Options();
            if (options.Secret is { Length: not 16 })
            {
                throw new ArgumentException("a secret has 16 bytes", nameof(options));
            }
            using var strings = new Strings();
            callbacks = new Callbacks(game);
            Native.Game table = callbacks.Describe(strings);
            IntPtr connection, error;
            fixed (byte* secret = options.Secret)
            {
                var native = new Native.Options
                {
                    Address = strings.Copy(address),
                    Room = strings.Copy(options.Room),
                    Password = strings.Copy(options.Password),
                    Ticket = strings.Copy(options.Ticket),
                    Settings = strings.Copy(options.Settings),
                    Secret = secret,
                    LagMs = options.LagMs,
                    JitterMs = options.JitterMs,
                    LossPercent = options.LossPercent,
                    Quick = Native.Byte(options.Quick),
                    Unlisted = Native.Byte(options.Unlisted),
                    Record = Native.Byte(options.Record),
                };
                error = Native.tw_connect(&table, &native, &connection);
            }
            if (connection == IntPtr.Zero)
            {
                callbacks.Dispose();
                Native.Check(error);
            }
            handle = connection;
        }

        /// <summary>The game has emitted an effect.</summary>
        public event EffectListener? Effect;

        /// <summary>An earlier effect came from a wrong guess, and has not happened.</summary>
        public event EffectListener? Retracted;

        /// <summary>Its kind, such as "seated" or "desync", and words for the player.</summary>
        public event Action<string, string>? Notice;

        public event ChatListener? Chat;

        /// <summary>The room has settled on an outcome.</summary>
        public event ResultListener? Result;

        /// <summary>"desync" or "crash", and text to save for the diff command.</summary>
        public event Action<string, string>? Report;

        /// <summary>A line of the log, with the option Record.</summary>
        public event Action<string>? Line;

        public Status Status => sight == null ? Status.Connecting : sight->Status;

        /// <summary>Why it has failed.</summary>
        public string? Failure => sight == null ? null : Native.Text(sight->Failure);

        /// <summary>The room's name, once the relay has answered.</summary>
        public string? Room => sight == null ? null : Native.Text(sight->Room);

        public int RoundTripMs => sight == null ? 0 : (int)sight->RoundTripMs;

        /// <summary>What every client agrees on, once there is a state.</summary>
        public Between<TState>? Confirmed => sight == null ? null : Moment(sight->Confirmed);

        /// <summary>A guess, some ticks ahead, that includes this client's own latest commands. Draw this one.</summary>
        public Between<TState>? Predicted => sight == null ? null : Moment(sight->Predicted);

        /// <summary>Who is seated, longest first.</summary>
        public IReadOnlyList<Player> Players()
        {
            var players = new Player[sight == null ? 0 : (int)sight->PlayerCount];
            for (int index = 0; index < players.Length; index++)
            {
                players[index] = new Player(&sight->Players[index]);
            }
            return players;
        }

        public int? Seat(int local = 0) => sight != null && local is >= 0 and < 16 && sight->Seats[local] >= 0 ? sight->Seats[local] : null;

        /// <summary>Sends, receives, runs the ticks that are due and raises the events. Call it once a frame.</summary>
        public void Update()
        {
            ThrowIfUpdating();
            sight = Native.tw_update(Handle);
            isUpdating = true;
            ExceptionDispatchInfo? first = null;
            // A listener that throws must not cost the others their events.
            for (nuint index = 0; index < sight->MessageCount; index++)
            {
                try
                {
                    Raise(sight->Messages[index]);
                }
                catch (Exception exception)
                {
                    first ??= ExceptionDispatchInfo.Capture(exception);
                }
            }
            isUpdating = false;
            first?.Throw();
        }

        /// <summary>Asks for a seat. The game finds what <paramref name="data"/> writes with the player.</summary>
        public void Sit(string name, int local = 0, Visitor? data = null)
        {
            var draft = new Value(Native.tw_draft(Handle));
            data?.Invoke(draft);
            Native.Check(Native.tw_sit(Handle, local, name ?? throw new ArgumentNullException(nameof(name))));
        }

        /// <summary>Gives the seat up, and goes on watching.</summary>
        public void Stand(int local = 0) => Native.Check(Native.tw_sit(Handle, local, null));

        /// <summary>Sends a command, which then runs exactly once on every client. It returns null, or why it cannot.</summary>
        public string? Send(Visitor command, int local = 0) => Send(command, local, false);

        /// <summary>The same for what the player holds down. It is sent only if it has changed.</summary>
        public string? Hold(Visitor command, int local = 0) => Send(command, local, true);

        /// <summary>Says a line of chat, or returns why not. The name counts only for a spectator.</summary>
        public string? Say(string text, string name = "guest") => Native.Text(Native.tw_say(Handle, name, text));

        /// <summary>Stops or starts hearing the player with this id.</summary>
        public void Mute(string id, bool isMuted = true) => Native.Check(Native.tw_mute(Handle, id, Native.Byte(isMuted)));

        /// <summary>For the room's owner. It returns null, or why it cannot.</summary>
        public string? Lock(bool isLocked) => Native.Text(Native.tw_order(Handle, 0, Native.Byte(isLocked)));

        /// <inheritdoc cref="Lock"/>
        public string? Pause(bool isPaused) => Native.Text(Native.tw_order(Handle, 1, Native.Byte(isPaused)));

        /// <inheritdoc cref="Lock"/>
        public string? Kick(int seat) => Native.Text(Native.tw_order(Handle, 2, checked((byte)seat)));

        /// <summary>Says goodbye, which can take up to a second. It cannot be called from one of the events.</summary>
        public void Dispose()
        {
            ThrowIfUpdating();
            if (handle != IntPtr.Zero)
            {
                Native.tw_disconnect(handle);
                callbacks.Dispose();
                handle = IntPtr.Zero;
                sight = null;
            }
        }

        private IntPtr Handle => handle != IntPtr.Zero ? handle : throw new ObjectDisposedException("Connection");

        // It would free the messages that are being read.
        private void ThrowIfUpdating()
        {
            if (isUpdating)
            {
                throw new InvalidOperationException("a connection cannot be updated or disposed from one of its events");
            }
        }

        private string? Send(Visitor command, int local, bool isHeld)
        {
            command(new Value(Native.tw_draft(Handle)));
            return Native.Text(Native.tw_send(Handle, local, Native.Byte(isHeld)));
        }

        private static Between<TState>? Moment(Native.Between moment) =>
            Callbacks.StateAt(moment.After) is TState after
                ? new Between<TState>(Callbacks.StateAt(moment.Before) as TState ?? after, after, moment.Tick, moment.Blend)
                : null;

        private void Raise(Native.Message message)
        {
            string name = Native.Text(message.Name)!, text = Native.Text(message.Text)!, id = Native.Text(message.Id)!;
            var value = new Value(message.Value);
            switch (message.Kind)
            {
                case Native.MessageKind.Notice: Notice?.Invoke(name, text); break;
                case Native.MessageKind.Result: Result?.Invoke(message.Tick, value); break;
                case Native.MessageKind.Chat: Chat?.Invoke(name, text, id.Length > 0 ? id : null, message.Seat < 0 ? null : message.Seat); break;
                case Native.MessageKind.Effect: Effect?.Invoke(name, value); break;
                case Native.MessageKind.Retracted: Retracted?.Invoke(name, value); break;
                case Native.MessageKind.Report: Report?.Invoke(name, text); break;
                case Native.MessageKind.Line: Line?.Invoke(text); break;
            }
        }
    }
}
