using System;

namespace Firefly
{
    // All is in Unity's left-handed world, and colours are linear.

    public struct Triple
    {
        public float X, Y, Z;

        public Triple(float x, float y, float z)
        {
            X = x;
            Y = y;
            Z = z;
        }
    }

    /// <summary>RGBA in sRGB, from the bottom row up.</summary>
    public sealed class Picture
    {
        public byte[] Pixels;
        public int Width, Height;
    }

    public sealed class Shape
    {
        public float[] Positions, Normals, Uvs;
        public int[] Indices;

        /// <summary>Three rows of four: to the subject's coordinates, or for scenery to the world.</summary>
        public float[] Transform = { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0 };
        public Triple Color = new Triple(0.8f, 0.8f, 0.8f);
        public float Metallic, Roughness = 0.5f;
        public Picture Texture;
        public bool IsScenery;
    }

    public struct View
    {
        public Triple Position, Target, Up;
        public float FovYDegrees, Aspect;
        public bool IsOrthographic;

        /// <summary>The soft mask: across and up from 0 to 1, and its radius in picture heights, or 0.</summary>
        public Triple Spot;
    }

    public enum LampType { Directional, Point, Spot, Ambient }

    /// <summary>Intensity is in the units of the pipeline that was named, and angles span the whole cone.</summary>
    public struct Lamp
    {
        public int Id;
        public LampType Type;
        public Triple Position, Direction, Color;
        public float Intensity, Range, InnerAngle, OuterAngle, ShadowStrength;
        public bool IsOnCast, IsOnLevel;
    }

    /// <summary>The most important is the focus.</summary>
    public struct Actor
    {
        public Triple Head, Facing, Skin;
        public float HeadRadius, Height, Importance, BodyAlbedo, Exposure;
    }

    public sealed class FireflyException : Exception
    {
        public FireflyException(string message) : base(message) { }
    }
}
