using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using UnityEngine.Rendering;

namespace Firefly
{
    /// <summary>Unity's objects, as the engine-free layer takes them.</summary>
    internal static class Reader
    {
        static readonly Dictionary<Texture, Picture> textures = new Dictionary<Texture, Picture>();

        internal static Triple Of(Vector3 value) => new Triple(value.x, value.y, value.z);

        internal static Triple Of(Color value) => new Triple(value.linear.r, value.linear.g, value.linear.b);

        internal static float[] Rows(Matrix4x4 matrix, float[] rows)
        {
            for (int i = 0; i < 12; i++)
            {
                rows[i] = matrix[i / 4, i % 4];
            }
            return rows;
        }

        /// <summary>Through the GPU, so that it need not be readable.</summary>
        internal static Picture PictureOf(Texture texture, int side)
        {
            if (texture == null)
            {
                return null;
            }
            float scale = Mathf.Min(1, (float)side / Mathf.Max(texture.width, texture.height));
            int width = Mathf.CeilToInt(scale * texture.width), height = Mathf.CeilToInt(scale * texture.height);
            RenderTexture former = RenderTexture.active;
            RenderTexture small = RenderTexture.GetTemporary(width, height, 0, RenderTextureFormat.ARGB32, RenderTextureReadWrite.sRGB);
            var copy = new Texture2D(width, height, TextureFormat.RGBA32, false);
            Graphics.Blit(texture, small);
            RenderTexture.active = small;
            copy.ReadPixels(new Rect(0, 0, width, height), 0, 0);
            RenderTexture.active = former;
            var picture = new Picture { Pixels = copy.GetRawTextureData(), Width = width, Height = height };
            RenderTexture.ReleaseTemporary(small);
            Object.Destroy(copy);
            return picture;
        }

        internal static IEnumerable<Shape> ShapesOf(Renderer renderer, Matrix4x4 fromWorld, bool isScenery)
        {
            var skinned = renderer as SkinnedMeshRenderer;
            Mesh mesh = skinned != null ? new Mesh() : renderer.TryGetComponent(out MeshFilter filter) ? filter.sharedMesh : null;
            if (skinned != null)
            {
                skinned.BakeMesh(mesh, true);
            }
            if (mesh == null || !mesh.isReadable || !renderer.enabled || renderer.isPartOfStaticBatch)
            {
                yield break;
            }
            float[] positions = Flat(mesh.vertices), normals = Flat(mesh.normals);
            float[] uvs = mesh.uv.SelectMany(uv => new[] { uv.x, uv.y }).ToArray();
            Material[] materials = renderer.sharedMaterials;
            for (int part = 0; part < Mathf.Min(mesh.subMeshCount, materials.Length); part++)
            {
                var shape = new Shape { Positions = positions, Normals = normals, Uvs = uvs, Indices = mesh.GetTriangles(part), IsScenery = isScenery };
                Rows(fromWorld * renderer.transform.localToWorldMatrix, shape.Transform);
                if (shape.Indices.Length > 0 && materials[part] != null)
                {
                    yield return Dressed(shape, materials[part]);
                }
            }
            if (skinned != null)
            {
                Object.Destroy(mesh);
            }
        }

        internal static View ViewOf(Camera camera, Vector3 focus, Vector3 spot)
        {
            Transform own = camera.transform;
            float distance = Mathf.Max(Vector3.Distance(own.position, focus), 1e-3f);
            return new View
            {
                Position = Of(own.position),
                Target = Of(own.position + own.forward * distance),
                Up = Of(own.up),
                FovYDegrees = camera.orthographic ? 2 * Mathf.Rad2Deg * Mathf.Atan(camera.orthographicSize / distance) : camera.fieldOfView,
                Aspect = camera.aspect,
                IsOrthographic = camera.orthographic,
                Spot = Of(spot),
            };
        }

        internal static Lamp LampOf(Light light) => new Lamp
        {
            Type = light.type == LightType.Directional ? LampType.Directional : light.type == LightType.Spot ? LampType.Spot : LampType.Point,
            Position = Of(light.transform.position),
            Direction = Of(light.transform.forward),
            Color = Of(light.color),
            Intensity = light.intensity,
            Range = light.range,
            InnerAngle = light.innerSpotAngle,
            OuterAngle = light.spotAngle,
            ShadowStrength = light.shadows == LightShadows.None ? 0 : 1,
        };

        /// <summary>Its mean, which the six axes give exactly.</summary>
        internal static Lamp LampOf(SphericalHarmonicsL2 probe)
        {
            var colors = new Color[6];
            probe.Evaluate(new[] { Vector3.left, Vector3.right, Vector3.down, Vector3.up, Vector3.back, Vector3.forward }, colors);
            Color sum = colors.Aggregate((a, b) => a + b);
            var color = new Triple(Mathf.Max(sum.r, 0), Mathf.Max(sum.g, 0), Mathf.Max(sum.b, 0));
            return new Lamp { Type = LampType.Ambient, Color = color, Intensity = 1f / colors.Length };
        }

        static float[] Flat(Vector3[] values) => values.SelectMany(value => new[] { value.x, value.y, value.z }).ToArray();

        static float Number(Material material, string name, float usual) => material.HasProperty(name) ? material.GetFloat(name) : usual;

        static Shape Dressed(Shape shape, Material material)
        {
            shape.Color = material.HasProperty("_Color") || material.HasProperty("_BaseColor") ? Of(material.color) : shape.Color;
            shape.Metallic = Number(material, "_Metallic", 0);
            shape.Roughness = 1 - Number(material, "_Smoothness", Number(material, "_Glossiness", 0.5f));
            Texture texture = material.HasProperty("_MainTex") || material.HasProperty("_BaseMap") ? material.mainTexture : null;
            if (texture != null && !textures.TryGetValue(texture, out shape.Texture))
            {
                shape.Texture = textures[texture] = PictureOf(texture, 128);
            }
            return shape;
        }
    }
}
