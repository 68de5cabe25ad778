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
    /// alone has null. A read that fails returns false and changes nothing, but empties a list.
    /// In a state it also fails the load.
    /// </summary>
    public readonly unsafe ref struct Value
    {
        private const int MaxTextBytes = 65536;

        // It refuses half of a surrogate pair, which would load as another character.
        private static readonly UTF8Encoding Strict = new(false, true);

        [ThreadStatic]
        private static byte[]? textBuffer;

        private readonly IntPtr handle;

        internal Value(IntPtr handle) => this.handle = handle;

        /// <summary>Whether it is being read, as in a load, and not written.</summary>
        public bool IsReading => Native.tw_is_reading(handle) != 0;

        /// <summary>Reads or writes a bool, an enum or an integer of any width.</summary>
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

        /// <summary>The same for a string of under 64 KiB. For one that can be null, see <see cref="Optional"/>.</summary>
        public bool Field(string? name, ref string text)
        {
            byte[] buffer = textBuffer ??= new byte[MaxTextBytes];
            if (!IsReading)
            {
                if (text == null || text.Contains('\0', StringComparison.Ordinal))
                {
                    throw new ArgumentException($"{name ?? "a string"} is null, which needs Optional, or holds a NUL");
                }
                buffer[Strict.GetBytes(text.AsSpan(), buffer.AsSpan(0, MaxTextBytes - 1))] = 0;
            }
            fixed (byte* at = buffer)
            {
                if (Native.tw_text(handle, name, at, MaxTextBytes) == 0)
                {
                    return false;
                }
                text = IsReading ? Native.Text((IntPtr)at)! : text;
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
        public void List<T>(string? name, List<T> items, int most, Func<T> make) where T : IFields =>
            List(name, items, most, make, (Value value, ref T item) => value.Nested(null, ref item));

        /// <summary>The same for a list of at most so many bools, enums or integers.</summary>
        public void List<T>(string? name, List<T> items, int most) where T : unmanaged =>
            List(name, items, most, () => default, (Value value, ref T item) => value.Field(null, ref item));

        /// <summary>The same for a list of anything, such as strings. <paramref name="visit"/> gives each the name null.</summary>
        public void List<T>(string? name, List<T> items, int most, Func<T> make, ItemVisitor<T> visit)
        {
            int length = (int)Native.tw_list(handle, name, (nuint)items.Count, (nuint)most);
            bool isReading = IsReading;
            if (isReading)
            {
                items.RemoveRange(Math.Min(length, items.Count), Math.Max(items.Count - length, 0));
            }
            for (int index = 0; index < length; index++)
            {
                if (index == items.Count)
                {
                    items.Add(make());
                }
                T item = items[index];
                visit(this, ref item);
                if (isReading)
                {
                    items[index] = item;
                }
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

        private static Native.Kind KindOf<T>() => Type.GetTypeCode(typeof(T)) switch
        {
            TypeCode.Int32 => Native.Kind.I32,
            TypeCode.UInt32 => Native.Kind.U32,
            TypeCode.Int64 => Native.Kind.I64,
            TypeCode.UInt64 => Native.Kind.U64,
            TypeCode.Int16 => Native.Kind.I16,
            TypeCode.UInt16 => Native.Kind.U16,
            TypeCode.SByte => Native.Kind.I8,
            TypeCode.Byte => Native.Kind.U8,
            TypeCode.Boolean => Native.Kind.Bool,
            _ => throw new NotSupportedException($"a field cannot be a {typeof(T)}: use a bool, an enum or an integer"),
        };
    }

    /// <summary>Reads or writes one item of a list.</summary>
    public delegate void ItemVisitor<T>(Value value, ref T item);

    /// <summary>Reads or writes a value.</summary>
    public delegate void Visitor(Value value);
}
