using System.Collections.Generic;
using UnityEngine;
using UnityEngine.Rendering;

namespace Firefly
{
    /// <summary>A session's lights, as Unity's. Ambient light is added to the scene's own.</summary>
    internal sealed class Lamps
    {
        readonly GameObject holder = new GameObject("Firefly");
        readonly List<Light> lights = new List<Light>();
        readonly SphericalHarmonicsL2 ownAmbient = RenderSettings.ambientProbe;
        readonly bool wasLinear = GraphicsSettings.lightsUseLinearIntensity;
        readonly Light ownSun = RenderSettings.sun;

        internal Lamps() => GraphicsSettings.lightsUseLinearIntensity = true;

        internal static bool IsBuiltIn => GraphicsSettings.currentRenderPipeline == null;

        /// <summary>The sky's light, as it was before any was added.</summary>
        internal Lamp Ambient => Reader.LampOf(ownAmbient);

        internal static Session NewSession() => new Session(IsBuiltIn);

        internal static Vector3 Of(Triple value) => new Vector3(value.X, value.Y, value.Z);

        internal bool Holds(Light light) => lights.Contains(light);

        internal void Show(List<Lamp> lamps, Layers layers, float ambientGain = 1)
        {
            SphericalHarmonicsL2 ambient = ownAmbient * ambientGain;
            Light sun = null;
            int used = 0;
            foreach (Lamp lamp in lamps)
            {
                var color = new Color(lamp.Color.X, lamp.Color.Y, lamp.Color.Z);
                if (lamp.Type == LampType.Ambient)
                {
                    ambient.AddAmbientLight(color * lamp.Intensity);
                    continue;
                }
                if (used == lights.Count)
                {
                    lights.Add(new GameObject("Firefly light").AddComponent<Light>());
                    lights[used].transform.SetParent(holder.transform);
                }
                Light light = lights[used++];
                light.transform.SetPositionAndRotation(Of(lamp.Position), Quaternion.LookRotation(Of(lamp.Direction)));
                light.type = lamp.Type == LampType.Directional ? LightType.Directional : LightType.Spot;
                light.color = color.gamma;
                light.intensity = lamp.Intensity;
                light.range = Mathf.Min(lamp.Range, 1e5f);
                light.spotAngle = lamp.OuterAngle;
                light.innerSpotAngle = lamp.InnerAngle;
                light.shadows = lamp.ShadowStrength > 0 ? LightShadows.Soft : LightShadows.None;
                light.shadowStrength = lamp.ShadowStrength;
                light.renderMode = LightRenderMode.ForcePixel;
                layers.Apply(light, lamp);
                if (lamp.Type == LampType.Directional && lamp.ShadowStrength > 0 && (sun == null || light.intensity > sun.intensity))
                {
                    sun = light;
                }
            }
            for (int i = 0; i < lights.Count; i++)
            {
                lights[i].enabled = i < used;
            }
            RenderSettings.ambientProbe = ambient;
            if (!IsBuiltIn) // URP gives shadows to one directional light: the sun
            {
                RenderSettings.sun = sun != null ? sun : ownSun;
            }
        }

        internal void Remove()
        {
            Object.Destroy(holder);
            RenderSettings.ambientProbe = ownAmbient;
            RenderSettings.sun = ownSun;
            GraphicsSettings.lightsUseLinearIntensity = wasLinear;
        }
    }
}
