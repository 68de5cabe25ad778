using System;
using System.Collections.Generic;
using System.Text;

namespace Tickwire
{
    /// <summary>A state, a command or a part of one, which describes itself field by field.</summary>
    public interface IFields
    {
        /// <summary>Visits every field, always in the same order. The same calls save and load.</summary>
        void Fields(Value value);
    }

    /// <summary>
    /// A value that is being either read or written. A field has a name, and an item of a list or a value that stands
    /// alone has null. A read that fails changes nothing and returns false. In a state it also fails the load.
    /// </summary>
    public readonly unsafe ref struct Value
    {
        private const int MaxTextBytes = 65536;

        [ThreadStatic]
        private static byte[]? textBuffer;

        private readonly IntPtr handle;

        internal Value(IntPtr handle) => this.handle = handle;

        /// <summary>Reads or writes a bool or an integer of any width.</summary>
        public bool Field<T>(string? name, ref T field) where T : unmanaged
        {
            fixed (T* at = &field)
            {
                return Native.tw_field(handle, name, KindOf<T>(), at) != 0;
            }
        }

        /// <summary>The same for exactly as many as the array has.</summary>
        public bool Field<T>(string? name, T[] items) where T : unmanaged
        {
            fixed (T* at = items)
            {
                return Native.tw_array(handle, name, KindOf<T>(), at, (nuint)items.Length) != 0;
            }
        }

        /// <summary>The same for a string of under 64 KiB.</summary>
        public bool Field(string? name, ref string text)
        {
            byte[] buffer = textBuffer ??= new byte[MaxTextBytes];
            buffer[Encoding.UTF8.GetBytes(text.AsSpan(), buffer.AsSpan(0, MaxTextBytes - 1))] = 0;
            fixed (byte* at = buffer)
            {
                if (Native.tw_text(handle, name, at, MaxTextBytes) == 0)
                {
                    return false;
                }
                text = Native.Text((IntPtr)at)!;
                return true;
            }
        }

        /// <summary>The same for a generator.</summary>
        public bool Field(string? name, ref Rng rng) => Native.tw_rng(handle, name, ref rng.Bits) != 0;

        /// <summary>The same for something that has fields of its own.</summary>
        public bool Nested<T>(string? name, ref T item) where T : IFields
        {
            bool isThere = Native.tw_struct(handle, name) != 0;
            item.Fields(this);
            Native.tw_close(handle);
            return isThere;
        }

        /// <summary>The same for a list of at most so many of those. <paramref name="make"/> gives one to read into.</summary>
        public void List<T>(string? name, List<T> items, int most, Func<T> make) where T : IFields
        {
            int length = OpenList(name, items, most, make);
            for (int index = 0; index < length; index++)
            {
                T item = items[index];
                Nested(null, ref item);
                items[index] = item;
            }
            Native.tw_close(handle);
        }

        /// <summary>The same for a list of at most so many bools or integers.</summary>
        public void List<T>(string? name, List<T> items, int most) where T : unmanaged
        {
            int length = OpenList(name, items, most, () => default);
            for (int index = 0; index < length; index++)
            {
                T item = items[index];
                Field(null, ref item);
                items[index] = item;
            }
            Native.tw_close(handle);
        }

        /// <summary>
        /// Whether a field that can be null is there: <paramref name="isThere"/> when writing, and what is stored when
        /// reading. If it is, go on to visit it under the same name.
        /// </summary>
        public bool Optional(string? name, bool isThere) => Native.tw_optional(handle, name, Native.Byte(isThere)) != 0;

        /// <summary>Writes a bool or an integer that is no variable.</summary>
        public void Write<T>(string? name, T field) where T : unmanaged => Field(name, ref field);

        /// <summary>Reads a bool or an integer, or gives null.</summary>
        public T? Read<T>(string? name = null) where T : unmanaged
        {
            T field = default;
            return Field(name, ref field) ? field : null;
        }

        private int OpenList<T>(string? name, List<T> items, int most, Func<T> make)
        {
            int length = (int)Native.tw_list(handle, name, (nuint)items.Count, (nuint)most);
            items.RemoveRange(Math.Min(length, items.Count), Math.Max(items.Count - length, 0));
            while (items.Count < length)
            {
                items.Add(make());
            }
            return length;
        }

        private static Native.Kind KindOf<T>() =>
            typeof(T) == typeof(int) ? Native.Kind.I32
            : typeof(T) == typeof(uint) ? Native.Kind.U32
            : typeof(T) == typeof(long) ? Native.Kind.I64
            : typeof(T) == typeof(ulong) ? Native.Kind.U64
            : typeof(T) == typeof(short) ? Native.Kind.I16
            : typeof(T) == typeof(ushort) ? Native.Kind.U16
            : typeof(T) == typeof(sbyte) ? Native.Kind.I8
            : typeof(T) == typeof(byte) ? Native.Kind.U8
            : typeof(T) == typeof(bool) ? Native.Kind.Bool
            : throw new NotSupportedException($"a field cannot be a {typeof(T)}: use a bool or an integer");
    }

    /// <summary>Reads or writes a value.</summary>
    public delegate void Visitor(Value value);
}
