using System;

namespace Tickwire
{
    /// <summary>What a step has to work with. <c>foreach</c> gives its events, in order.</summary>
    public readonly unsafe ref struct Tick
    {
        private readonly Native.Step* step;

        internal Tick(Native.Step* step) => this.step = step;

        /// <summary>The tick that this step produces. The first is 1.</summary>
        public ulong Number => step->Tick;

        /// <summary>The room's ticks a second.</summary>
        public int Rate => step->Rate;

        /// <summary>The seat of the room's owner, in a game that has one.</summary>
        public int? Owner => step->Owner < 0 ? null : step->Owner;

        /// <summary>Who is in a seat once this tick's events have happened.</summary>
        public Player? Player(int seat)
        {
            Native.Player player;
            return seat is >= 0 and <= byte.MaxValue && Native.tw_player(step, (byte)seat, &player) != 0 ? new Player(&player) : null;
        }

        /// <summary>The value that they have brought. If they have none, every read fails.</summary>
        public Value DataOf(int seat)
        {
            Native.Player player;
            return new Value(seat is >= 0 and <= byte.MaxValue && Native.tw_player(step, (byte)seat, &player) != 0 ? player.Data : IntPtr.Zero);
        }

        /// <summary>
        /// Emits something to show once, and gives a value to write any details to. With a seat it is of that player's own
        /// doing, and they get it as soon as it is predicted.
        /// </summary>
        public Value Emit(string kind, int? seat = null) => new(Native.tw_emit(step, seat ?? -1, kind));

        public Enumerator GetEnumerator() => new(step);

        public ref struct Enumerator
        {
            private readonly Native.Step* step;
            private nuint visited;

            internal Enumerator(Native.Step* step)
            {
                this.step = step;
                visited = 0;
            }

            public readonly TickEvent Current => new(step->Events[visited - 1]);

            public bool MoveNext() => visited++ < step->EventCount;
        }
    }

    public enum EventKind { Do, Join, Leave, Away, Back, Locked, Unlocked, Paused, Resumed }

    /// <summary>Something that a player has done.</summary>
    public readonly ref struct TickEvent
    {
        private readonly Native.Event own;

        internal TickEvent(Native.Event own) => this.own = own;

        public EventKind Kind => own.Kind;

        public int Seat => own.Seat;

        /// <summary>Any value can arrive, so skip one that does not read. If this is no Do, every read fails.</summary>
        public Value Command => new(own.Command);
    }

    /// <summary>A seated player.</summary>
    public sealed class Player
    {
        internal unsafe Player(Native.Player* player)
        {
            (Seat, IsAway) = (player->Seat, player->IsAway != 0);
            (Name, Id, Account) = (Native.Text(player->Name)!, Native.Text(player->Id)!, Native.Text(player->Account));
        }

        public int Seat { get; }

        public string Name { get; }

        /// <summary>The same whenever they come back.</summary>
        public string Id { get; }

        /// <summary>The account in their ticket.</summary>
        public string? Account { get; }

        /// <summary>Whether their link is lost.</summary>
        public bool IsAway { get; }
    }
}
