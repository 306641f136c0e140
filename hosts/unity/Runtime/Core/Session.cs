using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Firefly
{
    /// <summary>
    /// Live light for one subject, or a stage. The core is right-handed, so Z changes its sign on the way in and out.
    /// A frame's calls allocate nothing.
    /// </summary>
    public sealed class Session : IDisposable
    {
        readonly Native.Handle core = Native.fly_session_create();
        readonly float[] camera = new float[CameraLayout.Size], carrier = new float[12], rows = new float[64 * RowLayout.Size];
        readonly float[] background = new float[3];
        readonly List<Lamp> lights = new List<Lamp>();
        float[] cast = new float[0], places = new float[0], gains = new float[0];

        /// <summary>Only with the built-in pipeline does light fall by its range, rather than as 1 / d^2.</summary>
        public Session(bool isBuiltInPipeline, string tone = null)
        {
            Check(Native.fly_session_set_host(core, Text(isBuiltInPipeline ? "unity" : "unity-urp"), Text(tone), 1));
        }

        /// <summary>As of the last frame.</summary>
        public List<Lamp> Lights => lights;

        /// <summary>How far a stage dims each lamp.</summary>
        public float[] Gains => gains;

        public bool IsSettled => Native.fly_session_is_settled(core) != 0;

        /// <summary>Now is the time for a new pose.</summary>
        public bool IsReady => Native.fly_session_is_ready(core) != 0;

        /// <summary>Why the last search failed, as when the camera looks away; or null.</summary>
        public string SearchError => Marshal.PtrToStringAnsi(Native.fly_session_search_error(core));

        public void Dispose() => core.Dispose();

        public void SetGoal(string goal, bool moves, string settings = null, Picture match = null)
        {
            Check(Native.fly_session_set_goal(core, Text(SetPhoto(match) ?? goal), Text(settings), moves ? 1 : 0));
        }

        public void SetMood(string style, int budget, bool hasLayers, string settings = null, Picture match = null)
        {
            Check(Native.fly_session_set_mood(core, Text(SetPhoto(match) ?? style), Text(settings), budget, hasLayers ? 1 : 0));
        }

        /// <summary>The linear colour behind the subject, or null if that is not one colour.</summary>
        public void SetBackground(Triple? color)
        {
            Put(background, 0, color.GetValueOrDefault(), 1);
            Native.fly_session_set_background(core, color.HasValue ? background : null);
        }

        public void SetShapes(IEnumerable<Shape> shapes, bool isNewSubject)
        {
            Native.fly_session_clear(core, isNewSubject ? 1 : 0);
            foreach (Shape shape in shapes)
            {
                int count = shape.Positions.Length / 3;
                float[] normals = shape.Normals?.Length == 3 * count ? shape.Normals : null;
                float[] uvs = shape.Texture != null && shape.Uvs?.Length == 2 * count ? shape.Uvs : null;
                var material = new float[MaterialLayout.Size];
                Put(material, MaterialLayout.Color, shape.Color, 1);
                material[MaterialLayout.Metallic] = shape.Metallic;
                material[MaterialLayout.Roughness] = shape.Roughness;
                material[MaterialLayout.Specular] = 1;
                float[] transform = Mirror(shape.Transform, new float[12], false);
                Check(Native.fly_session_add_mesh(core, shape.Positions, normals, null, uvs, count, shape.Indices,
                    shape.Indices.Length / 3, transform, material, shape.IsScenery ? 1 : 0));
                if (uvs != null) // both its rows and its v run upwards, which comes to the same
                {
                    Check(Native.fly_session_add_texture(core, Whole(shape.Texture).Pixels, shape.Texture.Width, shape.Texture.Height));
                }
            }
        }

        /// <summary>The scene's own lights.</summary>
        public void SetLamps(IList<Lamp> lamps)
        {
            var numbers = new float[lamps.Count * RowLayout.Size];
            for (int i = 0; i < lamps.Count; i++)
            {
                Lamp lamp = lamps[i];
                int at = i * RowLayout.Size;
                numbers[at + RowLayout.Type] = (int)lamp.Type;
                Put(numbers, at + RowLayout.Position, lamp.Position, -1);
                Put(numbers, at + RowLayout.Direction, lamp.Direction, -1);
                Put(numbers, at + RowLayout.Color, lamp.Color, 1);
                numbers[at + RowLayout.Intensity] = lamp.Intensity;
                numbers[at + RowLayout.Range] = lamp.Range;
                numbers[at + RowLayout.InnerDegrees] = lamp.InnerAngle / 2;
                numbers[at + RowLayout.OuterDegrees] = lamp.OuterAngle / 2;
                numbers[at + RowLayout.Shadows] = lamp.ShadowStrength;
            }
            Check(Native.fly_session_set_lamps(core, numbers, lamps.Count));
            gains = new float[lamps.Count];
        }

        /// <summary>
        /// It never waits: the search runs on a thread of its own. The transform is the subject's, or null.
        /// </summary>
        public void Update(double seconds, View view, float[] transform = null, bool isCut = false)
        {
            float[] own = transform == null ? null : Mirror(transform, carrier, true);
            Check(Native.fly_session_update(core, seconds, Numbers(view), own, isCut ? 1 : 0, -1));
            ReadLights();
        }

        public void Stage(double seconds, View view, IList<Actor> actors, bool isCut = false)
        {
            Array.Resize(ref cast, ActorLayout.Size * actors.Count);
            for (int i = 0, at = 0; i < actors.Count; i++, at += ActorLayout.Size)
            {
                Actor actor = actors[i];
                Put(cast, at + ActorLayout.Head, actor.Head, -1);
                Put(cast, at + ActorLayout.Facing, actor.Facing, -1);
                Put(cast, at + ActorLayout.Skin, actor.Skin, 1);
                cast[at + ActorLayout.HeadRadius] = actor.HeadRadius;
                cast[at + ActorLayout.Height] = actor.Height;
                cast[at + ActorLayout.Importance] = actor.Importance;
                cast[at + ActorLayout.BodyAlbedo] = actor.BodyAlbedo;
                cast[at + ActorLayout.Exposure] = actor.Exposure;
            }
            Check(Native.fly_session_stage(core, seconds, Numbers(view), cast, actors.Count, isCut ? 1 : 0));
            Marshal.Copy(Native.fly_session_gains(core), gains, 0, gains.Length);
            ReadLights();
        }

        /// <summary>From the key back along this share of its path, brought to so many of the subject's radii.</summary>
        public void Tail(float share, float radii, Triple[] tail)
        {
            Array.Resize(ref places, 3 * tail.Length);
            Check(Native.fly_session_tail(core, share, radii, places, tail.Length));
            for (int i = 0; i < tail.Length; i++)
            {
                tail[i] = Get(places, 3 * i, -1);
            }
        }

        static byte[] Text(string text) => text == null ? null : Encoding.UTF8.GetBytes(text + "\0");

        static Triple Get(float[] from, int at, float sign) => new Triple(from[at], from[at + 1], sign * from[at + 2]);

        static void Put(float[] to, int at, Triple value, float sign)
        {
            to[at] = value.X;
            to[at + 1] = value.Y;
            to[at + 2] = sign * value.Z;
        }

        /// <summary>A shape's own coordinates stay as they are, and the subject's are mirrored like the world.</summary>
        static float[] Mirror(float[] matrix, float[] mirrored, bool isFromMirrored)
        {
            for (int i = 0; i < 12; i++)
            {
                mirrored[i] = (i >= 8) != (isFromMirrored && i % 4 == 2) ? -matrix[i] : matrix[i];
            }
            return mirrored;
        }

        static Picture Whole(Picture picture)
        {
            bool isWhole = picture.Width > 0 && picture.Pixels.Length == 4L * picture.Width * picture.Height;
            return isWhole ? picture : throw new FireflyException("a picture needs four bytes for each pixel");
        }

        void Check(int result)
        {
            if (result != 0)
            {
                throw new FireflyException(Marshal.PtrToStringAnsi(Native.fly_session_error(core)));
            }
        }

        string SetPhoto(Picture photo)
        {
            if (photo == null)
            {
                return null;
            }
            int stride = 4 * Whole(photo).Width;
            var fromTop = new byte[photo.Pixels.Length];
            for (int row = 0; row < photo.Height; row++)
            {
                Array.Copy(photo.Pixels, row * stride, fromTop, (photo.Height - 1 - row) * stride, stride);
            }
            Check(Native.fly_session_set_photo(core, fromTop, photo.Width, photo.Height, 4, null, null));
            return "match";
        }

        float[] Numbers(View view)
        {
            Put(camera, CameraLayout.Position, view.Position, -1);
            Put(camera, CameraLayout.Target, view.Target, -1);
            Put(camera, CameraLayout.Up, view.Up, -1);
            camera[CameraLayout.FovYDegrees] = view.FovYDegrees;
            camera[CameraLayout.Aspect] = view.Aspect;
            camera[CameraLayout.Orthographic] = view.IsOrthographic ? 1 : 0;
            Put(camera, CameraLayout.Spot, new Triple(view.Spot.X, 1 - view.Spot.Y, view.Spot.Z), 1);
            return camera;
        }

        void ReadLights()
        {
            int count = Native.fly_session_light_count(core) * RowLayout.Size;
            Marshal.Copy(Native.fly_session_lights(core), rows, 0, count);
            lights.Clear();
            for (int at = 0; at < count; at += RowLayout.Size)
            {
                lights.Add(new Lamp
                {
                    Id = (int)rows[at + RowLayout.Id],
                    Type = (LampType)(int)rows[at + RowLayout.Type],
                    Position = Get(rows, at + RowLayout.Position, -1),
                    Direction = Get(rows, at + RowLayout.Direction, -1),
                    Color = Get(rows, at + RowLayout.Color, 1),
                    Intensity = rows[at + RowLayout.Intensity],
                    Range = rows[at + RowLayout.Range],
                    InnerAngle = Math.Min(2 * rows[at + RowLayout.InnerDegrees], 178),
                    OuterAngle = Math.Min(2 * rows[at + RowLayout.OuterDegrees], 179),
                    ShadowStrength = rows[at + RowLayout.Shadows],
                    IsOnCast = rows[at + RowLayout.IsOnCast] != 0,
                    IsOnLevel = rows[at + RowLayout.IsOnLevel] != 0,
                });
            }
        }
    }
}
