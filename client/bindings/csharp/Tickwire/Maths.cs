namespace Tickwire
{
    /// <summary>Random numbers that are the same everywhere. Keep it in a field of the state that is not readonly.</summary>
    public struct Rng
    {
        internal ulong Bits;

        public Rng(ulong seed) => Bits = Native.tw_seed(seed);

        /// <summary>A number from <paramref name="low"/> to <paramref name="high"/>, both included.</summary>
        public int Between(int low, int high) => Native.tw_random(ref Bits, low, high);
    }

    /// <summary>Trigonometry that is the same everywhere. A whole turn is 2^32, so angles wrap.</summary>
    public static class Angle
    {
        public const uint Quarter = 1 << 30;

        /// <summary><paramref name="length"/> times the sine, to the nearest whole number.</summary>
        public static int Sin(uint angle, int length) => Native.tw_sin(angle, length);

        public static int Cos(uint angle, int length) => Sin(unchecked(angle + Quarter), length);

        public static uint Atan2(int y, int x) => Native.tw_atan2(y, x);
    }
}
