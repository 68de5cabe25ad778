using System;
using System.Runtime.InteropServices;

// The library fills these structs in.
#pragma warning disable CS0649
// Each string is marshalled as UTF-8, which this rule does not know of.
#pragma warning disable CA2101

namespace Tickwire
{
    /// <summary>What tickwire.h declares. Every struct is blittable, so a C <c>bool</c> is a byte.</summary>
    internal static unsafe class Native
    {
#if UNITY_IOS && !UNITY_EDITOR
        private const string Library = "__Internal";
#else
        // Windows would take "tickwire" for this very assembly.
        private const string Library = "libtickwire";
#endif
        private const UnmanagedType Utf8 = UnmanagedType.LPUTF8Str;

        internal enum Kind { Bool, I8, U8, I16, U16, I32, U32, I64, U64 }

        internal struct Game
        {
            public IntPtr Name, Settings;
            public uint Rules, GraceMs, MaxCommandBytes;
            public ushort Rate;
            public byte Seats, InputDelay, SlackMs, HasOwner, NoPrediction, NoChat;
            public nuint StateSize;
            public IntPtr User, Create, Step, Fields, Outcome, Bot, Copy, Drop;
        }

        internal struct Options
        {
            public IntPtr Address, Room, Password, Ticket, Settings;
            public byte* Secret;
            public ushort LagMs, JitterMs;
            public byte LossPercent, Quick, Unlisted, Record;
        }

        internal struct Step
        {
            public ulong Tick;
            public Event* Events;
            public nuint EventCount;
            public ushort Rate;
            public short Owner;
            public IntPtr Internal;
        }

        internal struct Event
        {
            public EventKind Kind;
            public byte Seat;
            public IntPtr Command;
        }

        internal struct Player
        {
            public IntPtr Name, Id, Account, Data;
            public byte Seat, IsAway;
        }

        internal struct Between
        {
            public IntPtr* Before, After;
            public ulong Tick;
            public float Blend;
        }

        internal enum MessageKind { Notice, Result, Chat, Effect, Retracted, Report, Line }

        internal struct Message
        {
            public MessageKind Kind;
            public int Seat;
            public IntPtr Name, Text, Id, Value;
            public ulong Tick;
        }

        internal struct Sight
        {
            public Status Status;
            public uint RoundTripMs;
            public IntPtr Failure, Room;
            public Between Confirmed, Predicted;
            public fixed short Seats[16];
            public Player* Players;
            public nuint PlayerCount;
            public Message* Messages;
            public nuint MessageCount;
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern byte tw_is_reading(IntPtr value);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern byte tw_field(IntPtr value, [MarshalAs(Utf8)] string? name, Kind kind, void* field);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern byte tw_array(IntPtr value, [MarshalAs(Utf8)] string? name, Kind kind, void* items, nuint count);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern byte tw_text(IntPtr value, [MarshalAs(Utf8)] string? name, byte* buffer, nuint capacity);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern byte tw_struct(IntPtr value, [MarshalAs(Utf8)] string? name);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern nuint tw_list(IntPtr value, [MarshalAs(Utf8)] string? name, nuint length, nuint most);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern void tw_close(IntPtr value);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern byte tw_optional(IntPtr value, [MarshalAs(Utf8)] string? name, byte isThere);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern byte tw_rng(IntPtr value, [MarshalAs(Utf8)] string? name, ref ulong rng);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern ulong tw_seed(ulong seed);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern int tw_random(ref ulong rng, int low, int high);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern int tw_sin(uint angle, int length);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern uint tw_atan2(int y, int x);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern byte tw_player(Step* step, byte seat, Player* player);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern IntPtr tw_emit(Step* step, int seat, [MarshalAs(Utf8)] string kind);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern IntPtr tw_connect(Game* game, Options* options, IntPtr* connection);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Sight* tw_update(IntPtr connection);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern IntPtr tw_draft(IntPtr connection);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern IntPtr tw_sit(IntPtr connection, int local, [MarshalAs(Utf8)] string? name);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern IntPtr tw_send(IntPtr connection, int local, byte isHeld);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern IntPtr tw_order(IntPtr connection, int order, byte value);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern IntPtr tw_say(IntPtr connection, [MarshalAs(Utf8)] string name, [MarshalAs(Utf8)] string text);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern IntPtr tw_mute(IntPtr connection, [MarshalAs(Utf8)] string id, byte isMuted);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern void tw_disconnect(IntPtr connection);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern int tw_main(Game* game, int argc, IntPtr* argv);

        internal static byte Byte(bool truth) => truth ? (byte)1 : (byte)0;

        internal static string? Text(IntPtr text) => Marshal.PtrToStringUTF8(text);

        internal static void Check(IntPtr error)
        {
            if (Text(error) is string why)
            {
                throw new TickwireException(why);
            }
        }
    }

    /// <summary>Native copies of strings, which last until this is disposed.</summary>
    internal sealed class Strings : IDisposable
    {
        private readonly System.Collections.Generic.List<IntPtr> copies = new();

        public IntPtr Copy(string? text)
        {
            copies.Add(Marshal.StringToCoTaskMemUTF8(text));
            return copies[^1];
        }

        public void Dispose() => copies.ForEach(Marshal.FreeCoTaskMem);
    }

    /// <summary>The library has refused something, for the reason in the message.</summary>
    public sealed class TickwireException : Exception
    {
        public TickwireException(string message) : base(message) { }
    }
}
