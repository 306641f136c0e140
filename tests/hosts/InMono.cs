using System;
using System.Linq;
using System.Threading;
using Firefly;

/// <summary>Tests of the Unity package's engine-free layer. The camera looks along +Z, with +X to its right.</summary>
static class InMono
{
    static void Expect(bool holds, string what)
    {
        if (!holds)
        {
            throw new Exception(what);
        }
    }

    static Shape Box(float x, float y, float z, float half) => new Shape
    {
        Positions = Enumerable.Range(0, 24).Select(i => (i / 3 >> i % 3 & 1) * 2 * half - half).ToArray(),
        Indices = new[] { 0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6, 0, 1, 5, 0, 5, 4, 2, 6, 7, 2, 7, 3, 0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5 },
        Transform = new[] { 1, 0, 0, x, 0, 1, 0, y, 0, 0, 1, z },
    };

    static View From(float z, float y = 0) => new View
    {
        Position = new Triple(0.3f, y + 0.2f, z),
        Target = new Triple(0, y, z + 6),
        Up = new Triple(0, 1, 0),
        FovYDegrees = 50,
        Aspect = 1.5f,
    };

    static Lamp Settle(Session session, View view, float[] transform = null)
    {
        for (double seconds = 0; seconds < 1e4 && (seconds == 0 || !session.IsSettled); seconds += 0.2)
        {
            session.Update(seconds, view, transform);
            Thread.Sleep(2);
        }
        return session.Lights[0];
    }

    /// <summary>A ball lit from the upper left.</summary>
    static Picture Ball() => new Picture
    {
        Width = 200,
        Height = 200,
        Pixels = Enumerable.Range(0, 4 * 200 * 200).Select(i =>
        {
            double x = (i / 4 % 200 - 100) / 80.0, y = (i / 800 - 100) / 80.0, zz = 1 - x * x - y * y;
            double light = zz > 0 ? 0.05 + 0.7 * Math.Max(-0.6 * x + 0.5 * y + 0.62 * Math.Sqrt(zz), 0) : 0;
            return (byte)(i % 4 == 3 ? 255 : 255 * Math.Pow(light, 1 / 2.2));
        }).ToArray(),
    };

    static void OneSubject()
    {
        using (var session = new Session(true))
        {
            session.SetShapes(new[] { Box(0, 0, 2, 1) }, true);
            session.SetGoal("dramatic", true);
            Lamp key = Settle(session, From(26), new float[] { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 30 });
            Expect(key.Type == LampType.Directional && key.Direction.X < 0, "a dramatic key is on the right");
            var tail = new Triple[8];
            session.Tail(0.3f, 1, tail);
            Expect(tail.All(at => Math.Abs(Math.Sqrt(at.X * at.X + at.Y * at.Y + Math.Pow(at.Z - 32, 2)) - Math.Sqrt(3)) < 0.05), "the tail is round the subject");
            session.SetGoal(null, false, match: Ball());
            key = Settle(session, From(-4));
            Expect(key.Direction.X > 0.4 && key.Direction.Y < -0.3 && key.Direction.Z > 0.4, "a matched key is at the upper left, in front");
            try
            {
                session.SetGoal("calm", false, "softnes=3");
                Expect(false, "a mistyped setting is refused");
            }
            catch (FireflyException error)
            {
                Expect(error.Message.Contains("softness"), error.Message);
            }
        }
    }

    static readonly Lamp Sky = new Lamp { Type = LampType.Ambient, Color = new Triple(1, 1, 1), Intensity = 0.4f };

    static Lamp[] UnderUrp(params Lamp[] own)
    {
        using (var session = new Session(false))
        {
            session.SetShapes(new[] { Box(0, 0, 2, 1) }, true);
            session.SetLamps(own);
            session.SetGoal("dramatic", false, "fill.shadows=1");
            Settle(session, From(-4));
            return session.Lights.ToArray();
        }
    }

    static Lamp StageKey(bool isBuiltIn)
    {
        using (var session = new Session(isBuiltIn))
        {
            session.SetShapes(new[] { Box(0, 1.5f, 4, 1.5f) }, true);
            session.SetLamps(new[] { new Lamp { Type = LampType.Point, Position = new Triple(1, 2.5f, 4), Color = new Triple(1, 1, 1), Range = 5 }, Sky });
            session.SetMood("noir", 4, true, "tension=0.5");
            var actor = new Actor { Head = new Triple(0, 1.6f, 5), Facing = new Triple(0, 0, -1), Skin = new Triple(0.4f, 0.3f, 0.2f), HeadRadius = 0.11f, Height = 1.7f, Importance = 1, BodyAlbedo = 0.3f };
            session.Stage(0, From(2.7f, 1.5f), new[] { actor });
            Expect(session.Lights.Count <= 4 && session.Gains.Length == 2, "the budget holds");
            Expect(session.Lights.All(lamp => Math.Abs(lamp.Position.X) < 1.5 && Math.Abs(lamp.Position.Z - 4) < 1.5), "no light is behind a wall");
            return session.Lights.First(lamp => lamp.IsOnCast);
        }
    }

    static void Main()
    {
        OneSubject();
        Lamp[] alone = UnderUrp();
        Expect(alone[0].ShadowStrength > 0 && alone.Skip(1).All(lamp => lamp.ShadowStrength == 0), "under URP only the key casts shadows");
        Expect(UnderUrp(Sky)[0].Intensity < 0.8 * alone[0].Intensity, "the sky's light is counted");
        Lamp builtIn = StageKey(true), universal = StageKey(false);
        double distance = builtIn.Range / 8, ratio = builtIn.Intensity / (1 + 25.0 / 64) / (universal.Intensity / distance / distance);
        Expect(Math.Abs(ratio - 1) < 0.01, "both pipelines deliver the same light");
    }
}
