namespace Tickwire
{
    /// <summary>Which room to enter, and how.</summary>
    public sealed class Options
    {
        /// <summary>It is created if need be. The default is the game's name.</summary>
        public string? Room { get; set; }

        public string? Password { get; set; }

        /// <summary>A studio's ticket, which names the room.</summary>
        public string? Ticket { get; set; }

        /// <summary>A JSON object with some of the game's settings, for a new room.</summary>
        public string? Settings { get; set; }

        /// <summary>16 random bytes. Whoever has them is this player. The default is a new player.</summary>
        public byte[]? Secret { get; set; }

        /// <summary>Has the relay choose a public room with a free seat. Call Sit before the first update.</summary>
        public bool Quick { get; set; }

        /// <summary>Keeps a new room out of the list.</summary>
        public bool Unlisted { get; set; }

        /// <summary>Gives the room's log, through the event Line.</summary>
        public bool Record { get; set; }

        /// <summary>Adds this much to the round trip, to try a bad network.</summary>
        public ushort LagMs { get; set; }

        public ushort JitterMs { get; set; }

        public byte LossPercent { get; set; }
    }
}
