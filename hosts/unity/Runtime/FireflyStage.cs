using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;

namespace Firefly
{
    /// <summary>Put it on a camera. It lights several characters on a budget, and may dim the practicals.</summary>
    [RequireComponent(typeof(Camera))]
    public sealed class FireflyStage : MonoBehaviour
    {
        [Serializable]
        public sealed class Character
        {
            [Tooltip("At the middle of the head, with the face towards its +Z")]
            public Transform head;
            public float headRadius = 0.11f, height = 1.75f, importance = 1, bodyAlbedo = 0.25f;
            [Tooltip("Stops added to its own light")]
            public float exposure;
            public Color skin = new Color(0.7f, 0.58f, 0.5f);
        }

        [Tooltip("The walls and furniture, with Read/Write on and outside a static batch")]
        public Transform level;
        public List<Character> characters = new List<Character>();
        public List<Light> practicals = new List<Light>();
        [Tooltip("The layers that hold the characters and nothing else, if there are any")]
        public LayerMask castLayers;
        [Tooltip("Under URP, in place of those: the bits of the rendering layers that the characters are in, and no others")]
        public uint castRenderingLayers;
        public string style = "natural";
        [Tooltip("Such as: tension=0.8")]
        public string settings = "";
        public Texture match;
        [Range(1, 64)]
        public int budget = 12;

        readonly List<Actor> actors = new List<Actor>();
        Session session;
        Lamps lamps;
        Layers layers;
        Lamp[] strengths;
        bool isCut;

        public void Cut() => isCut = true;

        /// <summary>Call it after changing the style, settings, photo or budget.</summary>
        public void Cue() => session.SetMood(style, budget, layers.Separate, settings, Reader.PictureOf(match, 1024));

        void OnEnable()
        {
            session = Lamps.NewSession();
            lamps = new Lamps();
            layers = new Layers(castLayers.value, castRenderingLayers);
            if (!layers.Separate && (castLayers.value != 0 || castRenderingLayers != 0))
            {
                Debug.LogWarning("Firefly: every light falls on everything. URP needs Use Rendering Layers and Cast Rendering Layers; the built-in pipeline needs Cast Layers");
            }
            strengths = practicals.Select(each => Reader.LampOf(each)).ToArray();
            Renderer[] walls = level != null ? level.GetComponentsInChildren<Renderer>() : new Renderer[0];
            session.SetShapes(walls.SelectMany(each => Reader.ShapesOf(each, Matrix4x4.identity, false)), true);
            session.SetLamps(strengths.Append(lamps.Ambient).ToList());
            Cue();
        }

        void OnDisable()
        {
            Dim(null);
            lamps.Remove();
            session.Dispose();
        }

        void Dim(float[] gains)
        {
            for (int i = 0; i < strengths.Length; i++)
            {
                practicals[i].intensity = strengths[i].Intensity * (gains?[i] ?? 1);
            }
        }

        void LateUpdate()
        {
            actors.Clear();
            foreach (Character each in characters)
            {
                actors.Add(new Actor
                {
                    Head = Reader.Of(each.head.position),
                    Facing = Reader.Of(each.head.forward),
                    Skin = Reader.Of(each.skin),
                    HeadRadius = each.headRadius,
                    Height = each.height,
                    Importance = each.importance,
                    BodyAlbedo = each.bodyAlbedo,
                    Exposure = each.exposure,
                });
            }
            Vector3 focus = characters.Count > 0 ? characters[0].head.position : transform.position + transform.forward;
            session.Stage(Time.timeAsDouble, Reader.ViewOf(GetComponent<Camera>(), focus, Vector3.zero), actors, isCut);
            isCut = false;
            lamps.Show(session.Lights, layers, session.Gains[strengths.Length]);
            Dim(session.Gains);
        }
    }
}
