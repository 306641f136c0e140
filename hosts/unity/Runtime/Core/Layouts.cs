// Offsets in the core's arrays. Written by hosts/generate_layouts.py from session.h.
namespace Firefly
{
    internal static class RowLayout
    {
        internal const int Id = 0;
        internal const int Role = 1;
        internal const int Type = 2;
        internal const int Position = 3;
        internal const int Direction = 6;
        internal const int Color = 9;
        internal const int Intensity = 12;
        internal const int Range = 13;
        internal const int InnerDegrees = 14;
        internal const int OuterDegrees = 15;
        internal const int Shadows = 16;
        internal const int SizeDegrees = 17;
        internal const int Radius = 18;
        internal const int Distance = 19;
        internal const int Area = 20;
        internal const int HalfWidth = 21;
        internal const int HalfHeight = 24;
        internal const int IsOnCast = 27;
        internal const int IsOnLevel = 28;
        internal const int Feather = 29;
        internal const int Grade = 30;
        internal const int Opacity = 31;
        internal const int Above = 32;
        internal const int Below = 33;
        internal const int HasPanorama = 34;
        internal const int Size = 35;
    }

    internal static class MaterialLayout
    {
        internal const int Color = 0;
        internal const int Metallic = 3;
        internal const int Roughness = 4;
        internal const int Specular = 5;
        internal const int Size = 6;
    }

    internal static class CameraLayout
    {
        internal const int Position = 0;
        internal const int Target = 3;
        internal const int Up = 6;
        internal const int FovYDegrees = 9;
        internal const int Aspect = 10;
        internal const int Orthographic = 11;
        internal const int Spot = 12;
        internal const int Size = 15;
    }

    internal static class ActorLayout
    {
        internal const int Head = 0;
        internal const int HeadRadius = 3;
        internal const int Facing = 4;
        internal const int Height = 7;
        internal const int Importance = 8;
        internal const int Skin = 9;
        internal const int BodyAlbedo = 12;
        internal const int Exposure = 13;
        internal const int Size = 14;
    }
}
