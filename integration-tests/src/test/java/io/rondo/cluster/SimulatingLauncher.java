package io.rondo.cluster;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.rondo.network.Host;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.Collectors;

/**
 * A PMI-1 server for ranks 0 and 1 of a large job, which counts their requests. For any other rank it answers with what rank
 * 1 has published, and the boot id of that rank's node.
 */
final class SimulatingLauncher implements AutoCloseable {
    private static final int REAL_RANKS = 2;

    private final ServerSocket server = new ServerSocket(0, REAL_RANKS, InetAddress.getLoopbackAddress());
    private final Map<String, String> store = new ConcurrentHashMap<>();
    private final Phaser barrier = new Phaser(REAL_RANKS);
    private final AtomicIntegerArray requests = new AtomicIntegerArray(REAL_RANKS);
    private final String bootId = hex(Host.local().machine());
    private final int size;
    private final int perNode;

    SimulatingLauncher(int size, int perNode) throws IOException {
        this.size = size;
        this.perNode = perNode;
        for (int i = 0; i < REAL_RANKS; i++) {
            Thread session = new Thread(this::serve);
            session.setDaemon(true);
            session.start();
        }
    }

    String address() {
        return "127.0.0.1:" + server.getLocalPort();
    }

    int requestsOf(int rank) {
        return requests.get(rank);
    }

    @Override
    public void close() throws IOException {
        barrier.forceTermination();
        server.close();
    }

    private void serve() {
        try (Socket socket = server.accept();
                BufferedReader in = new BufferedReader(new InputStreamReader(socket.getInputStream(), US_ASCII))) {
            int rank = 0;
            for (String line; (line = in.readLine()) != null; ) {
                Map<String, String> fields = Arrays.stream(line.split(" ", -1))
                        .map(field -> field.split("=", 2))
                        .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
                rank = Integer.parseInt(fields.getOrDefault("pmiid", "" + rank));
                requests.incrementAndGet(rank);
                socket.getOutputStream().write(("cmd=" + answer(fields, rank) + "\n").getBytes(US_ASCII));
            }
        } catch (IOException e) {
            // The test has ended the rank.
        }
    }

    private String answer(Map<String, String> request, int rank) {
        return switch (request.get("cmd")) {
            case "initack" -> "initack\ncmd=set size=" + size + "\ncmd=set rank=" + rank + "\ncmd=set debug=0";
            case "init" -> "response_to_init";
            case "get_appnum" -> "appnum appnum=0";
            case "get_my_kvsname" -> "my_kvsname kvsname=large";
            case "put" -> {
                store.put(request.get("key"), request.get("value"));
                yield "put_result";
            }
            case "get" -> "get_result value=" + valueOf(request.get("key").split("-", -1));
            case "barrier_in" -> {
                barrier.arriveAndAwaitAdvance();
                yield "barrier_out";
            }
            default -> "unknown";
        };
    }

    /** A key is rondo-ROUND-RANK-OFFSET. */
    private String valueOf(String[] key) {
        int owner = Integer.parseInt(key[2]);
        key[2] = Integer.toString(Math.min(owner, REAL_RANKS - 1));
        String value = store.get(String.join("-", key));
        return owner < perNode ? value : value.replace(bootId, hex(new UUID(0, owner / perNode).toString()));
    }

    private static String hex(String text) {
        return HexFormat.of().formatHex(text.getBytes(US_ASCII));
    }
}
