// Crafts a bow in Bow-v0 or Bow-v1 over TCP. It breaks through what is in its way, and raises an
// alarm when an action does not do what it expected. It needs only a JDK, 17 or later.
//
//   planmend serve Bow-v1 &
//   java examples/Bowyer.java 9000
//
//   planmend trial Bow-v1 --novelty breakincrease --agent "exec:java examples/Bowyer.java {port}"

import java.io.*;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.regex.*;

public class Bowyer {
    static final int EPISODES_WHEN_SERVED = 3;
    static final List<String> CLOCKWISE = List.of("north", "east", "south", "west");

    record Pose(int row, int col, int facing) {
        Pose ahead() {
            int[] down = {-1, 0, 1, 0}, across = {0, 1, 0, -1};
            return new Pose(row + down[facing], col + across[facing], facing);
        }

        Pose after(String action) {
            return switch (action) {
                case "Forward" -> ahead();
                case "Left" -> new Pose(row, col, (facing + 3) % 4);
                case "Right" -> new Pose(row, col, (facing + 1) % 4);
                default -> this;
            };
        }
    }

    /** The reply to `state`. Patterns stand in for the JSON library that a real agent would use. */
    static class State {
        final Map<String, String> cells = new HashMap<>();
        final Map<String, Integer> counts = new HashMap<>();
        final Pose pose;

        State(String json) {
            for (var m : all("\\[\"holds\",\"(\\w+)\",\"([^\"]+)\"", json)) {
                cells.put(m.group(1), m.group(2));
            }
            for (var m : all("\\[\"count\",\"([^\"]+)\",(\\d+)", json)) {
                counts.put(m.group(1), Integer.valueOf(m.group(2)));
            }
            var at = all("\\[\"at\",\"c(\\d+)_(\\d+)\"", json).get(0);
            int facing = CLOCKWISE.indexOf(all("\\[\"facing\",\"(\\w+)\"", json).get(0).group(1));
            pose = new Pose(Integer.parseInt(at.group(1)), Integer.parseInt(at.group(2)), facing);
        }

        static List<MatchResult> all(String pattern, String text) {
            return Pattern.compile(pattern).matcher(text).results().toList();
        }

        int count(String item) {
            return counts.getOrDefault(item, 0);
        }

        String inFrontOf(Pose from) {
            return cells.getOrDefault("c" + from.ahead().row + "_" + from.ahead().col, "wall");
        }
    }

    /** Returns the next action, or null if there is no way on. */
    static String choose(State state) {
        if (state.count("stick") < 3) {
            if (state.count("plank") >= 2) return "Craft_stick";
            if (state.count("tree_log") >= 1) return "Craft_plank";
            return approach(state, Map.of("stick", "Break", "tree_log", "Break"));
        }
        if (state.count("string") < 3) {
            return approach(state, Map.of("string", "Break", "wool", "Extract_string"));
        }
        return approach(state, Map.of("crafting_table", "Craft_bow"));
    }

    /** Searches breadth first for a pose that faces a wanted block, and there uses its action. */
    static String approach(State state, Map<String, String> wanted) {
        Map<Pose, String> firstAction = new HashMap<>(Map.of(state.pose, ""));
        Deque<Pose> queue = new ArrayDeque<>(List.of(state.pose));
        while (!queue.isEmpty()) {
            Pose pose = queue.remove();
            String first = firstAction.get(pose), block = state.inFrontOf(pose);
            if (wanted.containsKey(block)) return first.isEmpty() ? wanted.get(block) : first;
            for (String move : List.of("Forward", "Left", "Right")) {
                boolean isBlocked = move.equals("Forward") && !block.equals("air");
                if (isBlocked && List.of("wall", "crafting_table", "wool").contains(block)) continue;
                String action = !first.isEmpty() ? first : isBlocked ? "Break" : move;
                if (firstAction.putIfAbsent(pose.after(move), action) == null) {
                    queue.add(pose.after(move));
                }
            }
        }
        return null;
    }

    static BufferedReader replies;
    static Writer requests;

    static String ask(String request) throws IOException {
        requests.write(request + "\n");
        requests.flush();
        String reply = replies.readLine();
        if (reply == null || reply.startsWith("{\"error\"")) {
            throw new IOException(request + ": " + (reply == null ? "the server has gone" : reply));
        }
        return reply;
    }

    static void alarm(String reason) throws IOException {
        ask("{\"request\": \"report\", \"alarm\": \"" + reason + "\"}");
    }

    /** Plays until the episode ends or the agent is stuck, and returns how it went. */
    static String play() throws IOException {
        State state = new State(ask("state"));
        for (int steps = 1; ; steps++) {
            String action = choose(state);
            if (action == null) return "found no way";
            String reply = ask(action), block = state.inFrontOf(state.pose);
            if (reply.contains("\"ending\":\"goal\"")) return "crafted a bow in " + steps + " steps";
            if (reply.contains("\"done\":true")) return "did not finish";
            State next = new State(ask("state"));
            if (reply.contains("\"result\":false") || !next.pose.equals(state.pose.after(action))) {
                alarm(action + " did not work as usual");
                return "gave up";
            }
            int gained = next.count(block) - state.count(block);
            if (action.equals("Break") && gained != 1) alarm("Break gave " + gained + " " + block);
            state = next;
        }
    }

    public static void main(String[] args) throws IOException {
        int port = args.length > 0 ? Integer.parseInt(args[0]) : 9000;
        try (Socket socket = new Socket("127.0.0.1", port)) {
            var utf8 = StandardCharsets.UTF_8;
            replies = new BufferedReader(new InputStreamReader(socket.getInputStream(), utf8));
            requests = new OutputStreamWriter(socket.getOutputStream(), utf8);
            // A trial says when it is over. A server goes on for as long as we like.
            boolean isScored = ask("info").contains("\"scored\":true");
            for (int episode = 1; isScored || episode <= EPISODES_WHEN_SERVED; episode++) {
                System.out.println("Episode " + episode + ": " + play());
                if (ask("reset").contains("\"finished\":true")) break;
            }
        }
    }
}
