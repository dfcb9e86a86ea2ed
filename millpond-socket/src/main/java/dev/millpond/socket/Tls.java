package dev.millpond.socket;

import static dev.millpond.socket.SocketSettings.KEY_STORE;
import static dev.millpond.socket.SocketSettings.KEY_STORE_PASSWORD;
import static dev.millpond.socket.SocketSettings.TLS;
import static dev.millpond.socket.SocketSettings.TRUSTED_CERTIFICATES;
import static dev.millpond.socket.SocketSettings.VERIFY_HOST_NAME;

import dev.millpond.config.Setting;
import dev.millpond.config.Settings;
import dev.millpond.config.SettingsException;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** Layers TLS over a connection. */
record Tls(SSLContext context, boolean verifiesHostName) {
    /**
     * Reads the files that the settings name. Returns null for plain TCP.
     *
     * @throws IllegalArgumentException if a file is unfit, or the settings contradict each other
     */
    static @Nullable Tls of(Settings settings, @Nullable SSLContext given) {
        boolean on = settings.isSet(TLS) ? settings.get(TLS) : given != null;
        if (!on && given != null) {
            throw new IllegalArgumentException("sslContext is given, but tls is false");
        }
        boolean files = false;
        for (Setting<String> setting : List.of(TRUSTED_CERTIFICATES, KEY_STORE, KEY_STORE_PASSWORD)) {
            files |= settings.isSet(setting);
            if (settings.isSet(setting) && (!on || given != null)) {
                throw new SettingsException(
                        setting, on ? " cannot be combined with sslContext" : " is given, but tls is false");
            }
        }
        if (settings.isSet(KEY_STORE_PASSWORD) && !settings.isSet(KEY_STORE)) {
            throw new SettingsException(KEY_STORE_PASSWORD, " needs ", KEY_STORE);
        }
        try {
            return on
                    ? new Tls(given != null ? given : context(settings, files), settings.get(VERIFY_HOST_NAME))
                    : null;
        } catch (GeneralSecurityException failure) {
            throw new IllegalArgumentException("Cannot set up TLS: " + failure.getMessage(), failure);
        }
    }

    private static SSLContext context(Settings settings, boolean files) throws GeneralSecurityException {
        if (!files) {
            return SSLContext.getDefault();
        }
        char[] password = settings.find(KEY_STORE_PASSWORD).orElse("").toCharArray();
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(
                settings.find(KEY_STORE).map(file -> keys(file, password)).orElse(null),
                settings.find(TRUSTED_CERTIFICATES).map(Tls::trust).orElse(null),
                null);
        return context;
    }

    private static KeyManager[] keys(String file, char[] password) {
        try {
            KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            keys.init(KeyStore.getInstance(new File(file), password), password);
            return keys.getKeyManagers();
        } catch (IOException | GeneralSecurityException | IllegalArgumentException failure) {
            throw unreadable(KEY_STORE, file, failure);
        }
    }

    private static TrustManager[] trust(String file) {
        try (InputStream in = Files.newInputStream(Path.of(file))) {
            KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
            store.load(null, null);
            for (Certificate certificate :
                    CertificateFactory.getInstance("X.509").generateCertificates(in)) {
                store.setCertificateEntry(String.valueOf(store.size()), certificate);
            }
            if (store.size() == 0) {
                throw new CertificateException("it holds no certificate");
            }
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(store);
            return trust.getTrustManagers();
        } catch (IOException | GeneralSecurityException failure) {
            throw unreadable(TRUSTED_CERTIFICATES, file, failure);
        }
    }

    private static IllegalArgumentException unreadable(Setting<String> setting, String file, Exception failure) {
        return new IllegalArgumentException(setting + ": cannot read " + file + ": " + failure, failure);
    }

    SSLSocket secure(Wire wire, String host, int port) throws IOException {
        SSLSocket socket = (SSLSocket) context.getSocketFactory().createSocket(wire, host, port, true);
        if (verifiesHostName) {
            SSLParameters parameters = socket.getSSLParameters();
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
            socket.setSSLParameters(parameters);
        }
        socket.startHandshake();
        return socket;
    }
}
