// Tug of war: even seats pull one way, and odd seats the other.

using System;
using Tickwire;

return new TugOfWar().RunTools(args);

internal sealed class Tug : IFields, ICloneable
{
    public int Rope;
    public uint[] Wins = new uint[2];

    public void Fields(Value value)
    {
        value.Field("rope", ref Rope);
        value.Field("wins", Wins);
    }

    public object Clone() => new Tug { Rope = Rope, Wins = (uint[])Wins.Clone() };
}

internal sealed class TugOfWar : Game<Tug>
{
    public override string Name => "tug";

    protected override Tug Blank() => new();

    protected override void Advance(Tug state, Tick tick)
    {
        long rope = state.Rope;
        foreach (TickEvent done in tick)
        {
            if (done.Command.Read<byte>() is byte pull)
            {
                rope += Math.Min((int)pull, 3) * (done.Seat % 2 == 1 ? 1 : -1);
            }
        }
        if (Math.Abs(rope) >= 10)
        {
            state.Wins[rope > 0 ? 1 : 0]++;
            rope = 0;
        }
        state.Rope = (int)rope;
    }

    protected override void Bot(Tug state, int seat, ref Rng rng, Value command)
    {
        if (rng.Between(-4, 3) is > 0 and int pull)
        {
            command.Write(null, pull);
        }
    }
}
