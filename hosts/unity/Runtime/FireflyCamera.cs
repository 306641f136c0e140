using System.Linq;
using UnityEngine;

namespace Firefly
{
    /// <summary>Put it on a camera. It lights the subject, and a click on a collider picks another.</summary>
    [RequireComponent(typeof(Camera))]
    public sealed class FireflyCamera : MonoBehaviour
    {
        [Tooltip("What to light. Its meshes must have Read/Write on.")]
        public Transform subject;
        public bool picksOnClick = true;
        [Tooltip("A goal's name, or a formula")]
        public string goal = "reveal";
        [Tooltip("Such as: softness=25")]
        public string settings = "";
        [Tooltip("A photo whose light is matched instead")]
        public Texture match;
        public bool moving = true;
        [Tooltip("Reads the subject's pose for each search")]
        public bool isDeforming;
        [Tooltip("The soft mask: across and up from 0 to 1, and its radius in picture heights, or 0")]
        public Vector3 spot;
        [Tooltip("Gets the moving light's tail")]
        public LineRenderer tail;
        [Range(0, 1)]
        public float tailShare = 0.2f;

        const float SceneryReach = 6; // in the subject's radii
        readonly Triple[] places = new Triple[32];
        readonly float[] rows = new float[12];
        Session session;
        Lamps lamps;
        Transform lit;
        bool isCut;
        string shownGoal, shownSettings;
        Texture shownMatch;
        bool shownMoving;

        /// <summary>The lights snap to the next frame's view.</summary>
        public void Cut() => isCut = true;

        /// <summary>For an input system other than the old one. The place is in pixels.</summary>
        public void Pick(Vector3 place)
        {
            if (Physics.Raycast(GetComponent<Camera>().ScreenPointToRay(place), out RaycastHit hit))
            {
                subject = hit.transform;
            }
        }

        void OnEnable()
        {
            session = Lamps.NewSession();
            lamps = new Lamps();
            lit = null;
            shownGoal = null;
        }

        void OnDisable()
        {
            lamps.Remove();
            session.Dispose();
        }

        void LateUpdate()
        {
#if ENABLE_LEGACY_INPUT_MANAGER
            if (picksOnClick && Input.GetMouseButtonDown(0))
            {
                Pick(Input.mousePosition);
            }
#endif
            try
            {
                Direct();
            }
            catch (FireflyException error)
            {
                Debug.LogWarning("Firefly: " + error.Message);
                subject = lit = null;
            }
        }

        void Direct()
        {
            if (subject == null)
            {
                return;
            }
            if (goal != shownGoal || settings != shownSettings || match != shownMatch || moving != shownMoving)
            {
                shownGoal = goal;
                shownSettings = settings;
                shownMatch = match;
                shownMoving = moving;
                session.SetGoal(goal, moving, settings, Reader.PictureOf(match, 1024));
            }
            if (subject != lit || (isDeforming && session.IsReady))
            {
                ReadScene();
            }
            Camera own = GetComponent<Camera>();
            Color page = own.backgroundColor.linear;
            session.SetBackground(own.clearFlags == CameraClearFlags.SolidColor ? new Triple(page.r, page.g, page.b) : (Triple?)null);
            View view = Reader.ViewOf(own, subject.position, spot);
            session.Update(Time.timeAsDouble, view, Reader.Rows(subject.localToWorldMatrix, rows), isCut);
            isCut = false;
            lamps.Show(session.Lights, default(Layers));
            if (tail != null)
            {
                session.Tail(tailShare, 1.1f, places);
                tail.positionCount = moving ? places.Length : 0;
                for (int i = 0; i < tail.positionCount; i++)
                {
                    tail.SetPosition(i, Lamps.Of(places[i]));
                }
            }
        }

        void ReadScene()
        {
            Renderer[] own = subject.GetComponentsInChildren<Renderer>();
            var shapes = own.SelectMany(each => Reader.ShapesOf(each, subject.worldToLocalMatrix, false)).ToList();
            if (shapes.Count == 0)
            {
                throw new FireflyException(subject.name + " has no mesh with Read/Write on, outside a static batch");
            }
            float reach = SceneryReach * own.Max(each => each.bounds.extents.magnitude);
            var near = FindObjectsOfType<Renderer>().Except(own).Where(each => each.bounds.SqrDistance(subject.position) < reach * reach);
            session.SetShapes(shapes.Concat(near.SelectMany(each => Reader.ShapesOf(each, Matrix4x4.identity, true))), subject != lit);
            var lights = FindObjectsOfType<Light>().Where(each => each.enabled && !lamps.Holds(each)).Take(255);
            session.SetLamps(lights.Select(each => Reader.LampOf(each)).Append(lamps.Ambient).ToList());
            lit = subject;
        }
    }
}
