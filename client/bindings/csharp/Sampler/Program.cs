// For the tests: a game with every kind of field, and the fault that FAULT names. The other languages have the same.
// `use ADDRESS TICKET` uses all of a connection, and prints what it has seen.

using System;
using System.Collections.Generic;
using System.Threading;
using Tickwire;

if (args.Length != 3 || args[0] != "use")
{
    return new Sampler().RunTools(args);
}
var seen = new SortedSet<string>(StringComparer.Ordinal);
using var connection = new Connection<State>(new Sampler(), args[1], new Options { Ticket = args[2] });
connection.Effect += (kind, details) => seen.Add($"effect {kind} {details.Read<int>("length")}");
connection.Chat += (name, text, _, seat) => seen.Add($"chat {name} {seat} {text}");
connection.Notice += (kind, _) => seen.Add($"notice {kind}");
connection.Result += (_, outcome) => seen.Add(outcome.Read<byte>("winner") == null ? "result" : "result number");
void Until(Func<bool> holds)
{
    for (connection.Update(); !holds(); connection.Update())
    {
        Thread.Sleep(connection.Failure is string why ? throw new TickwireException(why) : 10);
        GC.Collect();
    }
}

connection.Sit("ada", 0, data => data.Write("team", 2));
connection.Sit("bo", 1);
Until(() => connection.Seat() != null && connection.Seat(1) != null && connection.Status == Status.Live);
connection.Say("héllo <b>");
for (int count = 0; count < 15; count++)
{
    connection.Send(command => command.Write("length", 500), 1);
}
Until(() => connection.Confirmed?.After.Big > 1UL << 53 && seen.Count == 4);
seen.Add($"player {connection.Players()[0].Account} {Sampler.LatestTeam}");
Console.WriteLine(string.Join("\n", seen));
return 0;

internal struct Mark : IFields
{
    public byte Seat;
    public int Height;

    public void Fields(Value value)
    {
        value.Field("seat", ref Seat);
        value.Field("height", ref Height);
        if (Sampler.Fault == "null")
        {
            string note = null!;
            value.Field("note", ref note);
        }
    }
}

internal sealed class State : IFields
{
    public Rng Rng;
    public ulong Big;
    public uint Goal;
    public bool IsOdd;
    public string? Guest;
    public List<Mark> Marks = new();
    public int Unsaved;

    public void Fields(Value value)
    {
        value.Field("rng", ref Rng);
        value.Field("big", ref Big);
        value.Field("goal", ref Goal);
        value.Field("odd", ref IsOdd);
        if (value.Optional("guest", Guest != null))
        {
            Guest ??= "";
            value.Field("guest", ref Guest);
        }
        value.List("marks", Marks, 20, () => new Mark());
    }
}

internal sealed class Sampler : Game<State>
{
    internal static readonly string? Fault = Environment.GetEnvironmentVariable("FAULT");

    public static int? LatestTeam { get; private set; }

    public override string Name => "sampler";

    public override string Settings => "{\"goal\":10}";

    protected override State Blank() => new();

    protected override void Create(State state, Value settings, ulong seed)
    {
        state.Rng = new Rng(seed);
        if (settings.Field("goal", ref state.Goal) && state.Goal == 0)
        {
            throw new ArgumentException("goal must be above 0");
        }
    }

    protected override void Advance(State state, Tick tick)
    {
        foreach (TickEvent done in tick)
        {
            if (done.Kind == EventKind.Join && tick.Player(done.Seat) is Player player)
            {
                state.Guest = player.Account ?? player.Name;
                LatestTeam = tick.DataOf(done.Seat).Read<int>("team") ?? LatestTeam;
            }
            if (done.Command.Read<int>("length") is not int length)
            {
                continue;
            }
            if (Fault == "crash" && length == 1000)
            {
                throw new InvalidOperationException("the planted crash");
            }
            int height = Angle.Sin(Angle.Atan2(state.Rng.Between(-9, 9), 4), length);
            height += Fault switch { "usual" => "height".GetHashCode(StringComparison.Ordinal) / 2, "unsaved" => state.Unsaved++, _ => 0 };
            state.Marks.RemoveRange(0, state.Marks.Count / 20 * 20);
            state.Marks.Add(new Mark { Seat = (byte)done.Seat, Height = height });
            (state.Big, state.IsOdd) = (unchecked((state.Big * 31) + 7), !state.IsOdd);
            tick.Emit("mark", done.Seat).Write("length", length);
        }
    }

    protected override void Outcome(State state, Value outcome)
    {
        if (Fault == "outcome" && state.Marks.Count > 0)
        {
            throw new InvalidOperationException("the planted outcome");
        }
        if (state.Marks.Count >= state.Goal)
        {
            outcome.Write("winner", state.Marks[0].Seat);
        }
    }

    protected override void Bot(State state, int seat, ref Rng rng, Value command)
    {
        if (rng.Between(-30, 10) is > 0 and int length)
        {
            command.Write("length", length * 100);
        }
    }
}
