using UnityEngine;
using UnityEngine.Rendering;
#if FIREFLY_URP
using UnityEngine.Rendering.Universal;
#endif

namespace Firefly
{
    /// <summary>
    /// Keeps a light to the cast or to the level. URP ignores culling masks under Forward+ and Deferred, so there it takes
    /// rendering layers.
    /// </summary>
    internal struct Layers
    {
        readonly int culling;
        readonly uint rendering;

        internal Layers(int castLayers, uint castRenderingLayers)
        {
            culling = Lamps.IsBuiltIn ? castLayers : 0;
            rendering = 0;
#if FIREFLY_URP
            if (GraphicsSettings.currentRenderPipeline is UniversalRenderPipelineAsset asset && asset.useRenderingLayers)
            {
                rendering = castRenderingLayers;
            }
#endif
        }

        /// <summary>If not, every light falls on everything.</summary>
        internal bool Separate => culling != 0 || rendering != 0;

        internal void Apply(Light light, Lamp lamp)
        {
            light.cullingMask = culling == 0 ? ~0 : (lamp.IsOnCast ? culling : 0) | (lamp.IsOnLevel ? ~culling : 0);
#if FIREFLY_URP
            if (!Lamps.IsBuiltIn)
            {
                UniversalAdditionalLightData data = light.GetUniversalAdditionalLightData();
                data.renderingLayers = rendering == 0 ? ~0u : (lamp.IsOnCast ? rendering : 0u) | (lamp.IsOnLevel ? ~rendering : 0u);
                data.customShadowLayers = true;
                data.shadowRenderingLayers = ~0u;
            }
#endif
        }
    }
}
