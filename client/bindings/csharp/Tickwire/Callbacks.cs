using System;
using System.Runtime.InteropServices;

namespace Tickwire
{
    /// <summary>IL2CPP knows a callback by an attribute of this name, from any assembly.</summary>
    [AttributeUsage(AttributeTargets.Method)]
    internal sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type type) => Type = type;

        public Type Type { get; }
    }

    /// <summary>
    /// A game as the library calls it. Each callback is static, and lets no exception out. The library's state is a
    /// <see cref="GCHandle"/> of the real one.
    /// </summary>
    internal sealed unsafe class Callbacks : IDisposable
    {
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate IntPtr CreateCall(IntPtr user, IntPtr* state, IntPtr settings, ulong seed);
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate IntPtr StepCall(IntPtr user, IntPtr* state, Native.Step* step);
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate IntPtr FieldsCall(IntPtr user, IntPtr* state, IntPtr value);
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate IntPtr OutcomeCall(IntPtr user, IntPtr* state, IntPtr value);
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate IntPtr BotCall(IntPtr user, IntPtr* state, byte seat, Rng* rng, IntPtr command);
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate IntPtr CopyCall(IntPtr user, IntPtr* to, IntPtr* from);
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate void DropCall(IntPtr user, IntPtr* state);

        // The collector must not take these while the library has their addresses.
        private static readonly CreateCall OnCreate = Create;
        private static readonly StepCall OnStep = Step;
        private static readonly FieldsCall OnFields = Fields;
        private static readonly OutcomeCall OnOutcome = Outcome;
        private static readonly BotCall OnBot = Bot;
        private static readonly CopyCall OnCopy = Copy;
        private static readonly DropCall OnDrop = Drop;

        [ThreadStatic]
        private static IntPtr lastError;

        private readonly Game game;
        private GCHandle handle;

        public Callbacks(Game game) => (this.game, handle) = (game, GCHandle.Alloc(game));

        public void Dispose() => handle.Free();

        public Native.Game Describe(Strings strings) => new()
        {
            Name = strings.Copy(game.Name),
            Settings = strings.Copy(game.Settings),
            Rules = game.Rules,
            // The library takes 0 for its default.
            GraceMs = Math.Max(game.GraceMs, 1),
            MaxCommandBytes = game.MaxCommandBytes,
            Rate = game.Rate,
            Seats = game.Seats,
            InputDelay = game.InputDelay,
            SlackMs = game.SlackMs,
            HasOwner = Native.Byte(game.HasOwner),
            NoPrediction = Native.Byte(!game.Predict),
            NoChat = Native.Byte(!game.Chat),
            StateSize = (nuint)IntPtr.Size,
            User = GCHandle.ToIntPtr(handle),
            Create = Marshal.GetFunctionPointerForDelegate(OnCreate),
            Step = Marshal.GetFunctionPointerForDelegate(OnStep),
            Fields = Marshal.GetFunctionPointerForDelegate(OnFields),
            Outcome = Marshal.GetFunctionPointerForDelegate(OnOutcome),
            Bot = Marshal.GetFunctionPointerForDelegate(OnBot),
            Drop = Marshal.GetFunctionPointerForDelegate(OnDrop),
            Copy = game.NewState() is ICloneable ? Marshal.GetFunctionPointerForDelegate(OnCopy) : IntPtr.Zero,
        };

        public static object? StateAt(IntPtr* state) => state == null || *state == IntPtr.Zero ? null : GCHandle.FromIntPtr(*state).Target;

        private static Game GameOf(IntPtr user) => (Game)GCHandle.FromIntPtr(user).Target!;

        private static IFields Own(IntPtr user, IntPtr* state)
        {
            if (*state == IntPtr.Zero)
            {
                *state = GCHandle.ToIntPtr(GCHandle.Alloc(GameOf(user).NewState()));
            }
            return (IFields)StateAt(state)!;
        }

        private static IntPtr Fail(Exception exception)
        {
            Marshal.FreeCoTaskMem(lastError);
            string[] frames = exception.StackTrace?.Split('\n') ?? Array.Empty<string>();
            bool IsGames(string frame) => !frame.Contains(" Tickwire.", StringComparison.Ordinal) && !frame.Contains(" System.", StringComparison.Ordinal);
            string? place = Array.Find(frames, IsGames)?.Trim();
            return lastError = Marshal.StringToCoTaskMemUTF8(place == null ? exception.Message : $"{exception.Message}, {place}");
        }

        [MonoPInvokeCallback(typeof(CreateCall))]
        private static IntPtr Create(IntPtr user, IntPtr* state, IntPtr settings, ulong seed)
        {
            try
            {
                GameOf(user).CreateState(Own(user, state), new Value(settings), seed);
                return IntPtr.Zero;
            }
            catch (Exception exception)
            {
                return Fail(exception);
            }
        }

        [MonoPInvokeCallback(typeof(StepCall))]
        private static IntPtr Step(IntPtr user, IntPtr* state, Native.Step* step)
        {
            try
            {
                GameOf(user).StepState(Own(user, state), new Tick(step));
                return IntPtr.Zero;
            }
            catch (Exception exception)
            {
                return Fail(exception);
            }
        }

        [MonoPInvokeCallback(typeof(FieldsCall))]
        private static IntPtr Fields(IntPtr user, IntPtr* state, IntPtr value)
        {
            try
            {
                Own(user, state).Fields(new Value(value));
                return IntPtr.Zero;
            }
            catch (Exception exception)
            {
                return Fail(exception);
            }
        }

        [MonoPInvokeCallback(typeof(OutcomeCall))]
        private static IntPtr Outcome(IntPtr user, IntPtr* state, IntPtr value)
        {
            try
            {
                GameOf(user).OutcomeOf(Own(user, state), new Value(value));
                return IntPtr.Zero;
            }
            catch (Exception exception)
            {
                return Fail(exception);
            }
        }

        [MonoPInvokeCallback(typeof(BotCall))]
        private static IntPtr Bot(IntPtr user, IntPtr* state, byte seat, Rng* rng, IntPtr command)
        {
            try
            {
                GameOf(user).BotFor(Own(user, state), seat, ref *rng, new Value(command));
                return IntPtr.Zero;
            }
            catch (Exception exception)
            {
                return Fail(exception);
            }
        }

        [MonoPInvokeCallback(typeof(CopyCall))]
        private static IntPtr Copy(IntPtr user, IntPtr* to, IntPtr* from)
        {
            try
            {
                *to = GCHandle.ToIntPtr(GCHandle.Alloc((IFields)((ICloneable)Own(user, from)).Clone()));
                return IntPtr.Zero;
            }
            catch (Exception exception)
            {
                return Fail(exception);
            }
        }

        [MonoPInvokeCallback(typeof(DropCall))]
        private static void Drop(IntPtr user, IntPtr* state)
        {
            if (*state != IntPtr.Zero)
            {
                GCHandle.FromIntPtr(*state).Free();
            }
        }
    }
}
