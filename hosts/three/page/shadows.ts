import * as THREE from "three";

/** three.js looks a shadow up a little way along the normal. On a two-sided face that is lit from behind, that place is
 * under the face, so an open or inside-out mesh would be black. This turns the step round for those faces. */
export function biasShadowsTowardsLights(): void {
  const way = "normalize(vec3(directionalShadowMatrix[ i ][0].z, directionalShadowMatrix[ i ][1].z, directionalShadowMatrix[ i ][2].z))";
  const bias = "directionalLightShadows[ i ].shadowNormalBias";
  THREE.ShaderChunk.shadowmap_vertex = THREE.ShaderChunk.shadowmap_vertex.replace(bias, `${bias} * (dot(shadowWorldNormal, ${way}) > 0.3 ? -1.0 : 1.0)`);
}
