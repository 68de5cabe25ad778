using System;

namespace Tickwire
{
    /// <summary>A game's name and constants. Derive from <see cref="Game{TState}"/>.</summary>
    public abstract class Game
    {
        private protected Game() { }

        /// <summary>1 to 32 of A-Z a-z 0-9 - _.</summary>
        public abstract string Name { get; }

        /// <summary>Its settings with their defaults, as a JSON object.</summary>
        public virtual string Settings => "{}";

        /// <summary>Raise this whenever the same stream would give another state.</summary>
        public virtual uint Rules => 1;

        /// <summary>Ticks a second.</summary>
        public virtual ushort Rate => 30;

        public virtual byte Seats => 8;

        /// <summary>How long a player who has lost their link keeps the seat.</summary>
        public virtual uint GraceMs => 5000;

        /// <summary>Whether clients run ahead with their own commands.</summary>
        public virtual bool Predict => true;

        /// <summary>Ticks by which commands are held back.</summary>
        public virtual byte InputDelay => 0;

        /// <summary>How late a command can arrive, up to 100, and still run in its own tick.</summary>
        public virtual byte SlackMs => 0;

        /// <summary>Whether the longest seated player can lock the seats, pause and kick.</summary>
        public virtual bool HasOwner => false;

        public virtual uint MaxCommandBytes => 1024;

        public virtual bool Chat => true;

        /// <summary>
        /// Runs Tickwire's command line for this game, and returns its exit code: bots, relay, verify, state, check,
        /// diff, referee and the rest. Check starts the whole program again many times, so call this first thing in Main.
        /// </summary>
        public unsafe int RunTools(string[] args)
        {
            using var table = new Callbacks(this);
            using var strings = new Strings();
            string program = Environment.GetCommandLineArgs()[0];
            program = program.EndsWith(".dll", StringComparison.Ordinal) ? $"dotnet {program}" : program;
            var argv = new IntPtr[args.Length + 1];
            for (int index = 0; index < argv.Length; index++)
            {
                argv[index] = strings.Copy(index == 0 ? program : args[index - 1]);
            }
            Native.Game game = table.Describe(strings);
            fixed (IntPtr* at = argv)
            {
                return Native.tw_main(&game, argv.Length, at);
            }
        }

        // An ahead-of-time compiler needs callbacks that are not generic, and they reach the game through these.
        internal abstract IFields NewState();

        internal abstract void CreateState(IFields state, Value settings, ulong seed);

        internal abstract void StepState(IFields state, Tick tick);

        internal abstract void OutcomeOf(IFields state, Value outcome);

        internal abstract void BotFor(IFields state, int seat, ref Rng rng, Value command);
    }

    /// <summary>
    /// A game. It must keep nothing that changes outside its state, and use no float. A state that is also
    /// <see cref="ICloneable"/> is copied by that, which is quicker than saving and loading it. The copy must be deep.
    /// </summary>
    public abstract class Game<TState> : Game where TState : class, IFields
    {
        /// <summary>An empty state, to create or to load into.</summary>
        protected abstract TState Blank();

        /// <summary>Makes tick 0 of a blank state, or throws if the settings are wrong.</summary>
        protected virtual void Create(TState state, Value settings, ulong seed) { }

        /// <summary>Advances the state by one tick. An exception is a crash, which the room survives.</summary>
        protected abstract void Advance(TState state, Tick tick);

        /// <summary>Writes how the match has ended, if it has.</summary>
        protected virtual void Outcome(TState state, Value outcome) { }

        /// <summary>Writes a computer player's command, if it has one just now. Check needs it.</summary>
        protected virtual void Bot(TState state, int seat, ref Rng rng, Value command) { }

        internal sealed override IFields NewState() => Blank();

        internal sealed override void CreateState(IFields state, Value settings, ulong seed) => Create((TState)state, settings, seed);

        internal sealed override void StepState(IFields state, Tick tick) => Advance((TState)state, tick);

        internal sealed override void OutcomeOf(IFields state, Value outcome) => Outcome((TState)state, outcome);

        internal sealed override void BotFor(IFields state, int seat, ref Rng rng, Value command) =>
            Bot((TState)state, seat, ref rng, command);
    }
}
