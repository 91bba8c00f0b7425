package io.rondo.network;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.os.CpuQuota;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** What a rank publishes first. The version leads in every release, so that any two can tell they differ. */
@SuppressWarnings("ArrayRecordComponent") // Nobody compares two addresses.
record RankAddress(String version, Host host, String transports, byte[] doorbell, byte[] attachment) {
    byte[] encode() {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            out.writeUTF(version);
            out.writeUTF(host.name());
            out.writeUTF(host.machine());
            out.writeUTF(host.node());
            write(out, host.cores().toByteArray());
            out.writeByte(host.quotas().size());
            for (CpuQuota quota : host.quotas()) {
                out.writeUTF(quota.cgroup());
                out.writeDouble(quota.cores());
            }
            out.writeUTF(transports);
            write(out, doorbell);
            write(out, attachment);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    /** Reads the address of a peer, which must be of our own version. */
    static RankAddress decode(byte[] bytes, int peer, String ownVersion) {
        try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes))) {
            String version = in.readUTF();
            if (!version.equals(ownVersion)) {
                throw ErrorClass.OTHER.error(
                        "rank %d runs Rondo %s and this rank runs Rondo %s; all ranks need the same version",
                        peer, version, ownVersion);
            }
            Host host = new Host(in.readUTF(), in.readUTF(), in.readUTF(), BitSet.valueOf(read(in)), readQuotas(in));
            return new RankAddress(version, host, in.readUTF(), read(in), read(in));
        } catch (IOException e) {
            throw new RondoException(ErrorClass.OTHER, "rank " + peer + " is not a Rondo rank that we understand", e);
        }
    }

    private static List<CpuQuota> readQuotas(DataInputStream in) throws IOException {
        List<CpuQuota> quotas = new ArrayList<>();
        for (int left = in.readUnsignedByte(); left > 0; left--) {
            quotas.add(new CpuQuota(in.readUTF(), in.readDouble()));
        }
        return quotas;
    }

    static void write(DataOutputStream out, byte[] bytes) throws IOException {
        out.writeShort(bytes.length);
        out.write(bytes);
    }

    static byte[] read(DataInputStream in) throws IOException {
        byte[] bytes = new byte[in.readUnsignedShort()];
        in.readFully(bytes);
        return bytes;
    }
}
